// What the page does for a document that hosts an app, and what it says about the room that there is.

export interface Room {
  /** Absent when the frame's height is fixed, rather than following its content. */
  maxHeight?: number;
  isFullscreen: boolean;
}

interface Listener {
  onRoom(room: Room): void;
  /** The frame goes soon after this resolves, or sooner. */
  onClosing(): Promise<void>;
}

const { port1: port, port2 } = new MessageChannel();

export function listen({ onRoom, onClosing }: Listener) {
  port.onmessage = ({ data, ports: [reply] }) => {
    if (data.room) onRoom(data.room);
    else onClosing().then(() => reply?.postMessage(null));
  };
  parent.postMessage({ type: "openclaw:app-port-offer" }, "*", [port2]);
}

function ask(request: object) {
  const { port1: answer, port2: reply } = new MessageChannel();
  port.postMessage(request, [reply]);
  return new Promise<boolean>((resolve) => {
    answer.onmessage = ({ data }) => resolve(data);
  });
}

/** Each resolves with whether it was done. */
export const page = {
  open: (url: string) => ask({ open: url }),
  save: (name: string, file: Blob) => ask({ save: name, file }),
  setFullscreen: (fullscreen: boolean) => ask({ fullscreen }),
};
