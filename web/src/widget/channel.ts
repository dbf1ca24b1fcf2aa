// The widget's end of the bridge. Whatever guards the port is taken before the widget's code can replace it.
import type { StorageSeed } from "../wire/types";
import { type FromWidget, PORT_OFFER, type ToWidget } from "./messages";

const carrier = document.querySelector("meta[name=storage]") as HTMLMetaElement;
/** What `localStorage` starts with. A preview has none. */
export const seed: StorageSeed | null = JSON.parse(carrier.content);
carrier.remove();

const outgoing = new MessageChannel();
const incoming = new MessageChannel();
parent.postMessage({ type: PORT_OFFER, shelf: seed?.shelf, revision: seed?.revision }, "*", [
  outgoing.port2,
  incoming.port2,
]);

export const send: (message: FromWidget) => void = outgoing.port1.postMessage.bind(outgoing.port1);

export function listen(hear: (message: ToWidget) => void) {
  incoming.port1.onmessage = ({ data }) => hear(data);
}

const isActive = Object.getOwnPropertyDescriptor(UserActivation.prototype, "isActive")?.get as () => boolean;
/** Whether a person has just clicked or typed in this very frame. */
export const hasGesture = isActive.bind(navigator.userActivation);
