// Browsers cache nothing for a sandboxed frame. So the page fetches the theme and the bridge once, and lends them to
// each document as its frame's name, which is all that it can say before the first script.
import { PORT_OFFER } from "./messages";

const lent = window.name;
window.name = "";
if (lent.startsWith("<html")) {
  document.write(lent);
} else {
  // It has reloaded itself, and needs a new frame.
  parent.postMessage({ type: PORT_OFFER }, "*");
  stop();
}
