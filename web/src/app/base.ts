// Where the gateway is. A proxy may have put it at a sub-path, which the address of this script gives away.

/** Empty at the root of a host name. */
export const MOUNT = new URL("..", import.meta.url).pathname.slice(0, -1);

/** One of the gateway's paths, as a link or a request must write it. */
export const mounted = (path: string) => MOUNT + path;
export const fullUrl = (path: string) => location.origin + mounted(path);
export const openSocket = (path: string) => new WebSocket(fullUrl(path).replace("http", "ws"));
export const currentPath = () => location.pathname.slice(MOUNT.length);
