// The app always fills the frame. The body is as tall as the app wants to be, and the page sizes the frame by that.

const FIRST_HEIGHT = 320;

let wanted = FIRST_HEIGHT;
let most = Number.POSITIVE_INFINITY;
let last = { height: 0, room: 0 };

function apply() {
  document.body.style.height = `${Math.min(wanted, most)}px`;
}

export function limitHeight(pixels: number | undefined) {
  most = pixels ?? most;
  apply();
}

/** An app that is sized by its frame (100vh) reports each of the frame's changes back, and is not followed. */
export function followHeight(height: unknown) {
  if (typeof height !== "number" || !(height > 0)) return;
  const room = innerHeight;
  const [growth, gain] = [height - last.height, room - last.room];
  // An app that changes and changes back before its frame has followed also reports the frame's height.
  const isEcho = Math.abs(growth - gain) <= 1 || (gain !== 0 && Math.abs(height - room) <= 1);
  last = { height, room };
  if (isEcho && wanted !== FIRST_HEIGHT) return;
  wanted = Math.ceil(height);
  apply();
}
