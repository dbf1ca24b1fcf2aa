const bareHost = (hostname: string) => hostname.replace(/\.$/, "");
/** Such a site would share this page's cookies, or even its storage. */
export const sharesOurHost = (url: string) => bareHost(new URL(url).hostname) === bareHost(location.hostname);
