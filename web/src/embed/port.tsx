// The page's end of a second port, which only a document that hosts someone else's app is given.
import { ask } from "../ui/Dialog";

const OFFER = "openclaw:app-port-offer";
/** A frame that is about to go gets this long to say goodbye. */
const FAREWELL_MS = 500;
/** News of a click comes by way of the browser's own process, so a message can overtake it. */
const GESTURE_DELAY_MS = 100;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class AppPort {
  #title: string;
  #frame: HTMLIFrameElement | undefined;
  #port: MessagePort | undefined;
  #maxHeight: number | undefined;
  #isAsking = false;

  constructor(title: string) {
    this.#title = title;
  }

  /** Listens to the frame inside `holder`. Returns a function that ends this. */
  attach(holder: HTMLElement) {
    const onOffer = ({ source, data, ports: [port] }: MessageEvent) => {
      const frame = holder.querySelector("iframe");
      if (data?.type !== OFFER || !port || !frame || source !== frame.contentWindow || frame === this.#frame) return;
      [this.#frame, this.#port] = [frame, port];
      port.onmessage = async ({ data, ports: [reply] }) =>
        reply?.postMessage(await this.#serve(data).catch(() => false));
      this.#describeRoom();
    };
    addEventListener("message", onOffer);
    holder.addEventListener("fullscreenchange", this.#describeRoom);
    return () => {
      removeEventListener("message", onOffer);
      this.#port?.close();
    };
  }

  /** Without one, the app is told that its height is fixed. */
  setMaxHeight(pixels: number | undefined) {
    this.#maxHeight = pixels;
    this.#describeRoom();
  }

  async seeOff() {
    if (!this.#port) return;
    const { port1: answer, port2: reply } = new MessageChannel();
    this.#port.postMessage({ closing: true }, [reply]);
    await Promise.race([new Promise((resolve) => (answer.onmessage = resolve)), pause(FAREWELL_MS)]);
  }

  get #isFullscreen() {
    return document.fullscreenElement === this.#frame;
  }

  #describeRoom = () => {
    const isFullscreen = this.#isFullscreen;
    this.#port?.postMessage({ room: { isFullscreen, maxHeight: isFullscreen ? undefined : this.#maxHeight } });
  };

  async #serve({ open: url, save, file, fullscreen }: Record<string, unknown>) {
    if (fullscreen === false) {
      if (this.#isFullscreen) await document.exitFullscreen();
      return true;
    }
    await pause(GESTURE_DELAY_MS);
    if (!navigator.userActivation.isActive || document.activeElement !== this.#frame) return false;
    if (file instanceof Blob) return this.#save(String(save).slice(-120) || "download", file);
    if (fullscreen) await this.#frame.requestFullscreen();
    else if (typeof url === "string" && /^https?:\/\//i.test(url)) open(url, "_blank", "noopener,noreferrer");
    else return false;
    return true;
  }

  async #save(name: string, file: Blob) {
    if (this.#isAsking) return false;
    this.#isAsking = true;
    let isSaved = false;
    await ask("Save this file?", {
      submit: "Save",
      onSubmit() {
        // The address is on our origin, so it must never open as a page.
        const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
        Object.assign(document.createElement("a"), { href, download: name }).click();
        setTimeout(() => URL.revokeObjectURL(href));
        isSaved = true;
      },
      children: (
        <>
          <p class="muted">
            “{this.#title}” offers a file of {file.size.toLocaleString()} bytes.
          </p>
          <p class="quote">{name}</p>
        </>
      ),
    });
    this.#isAsking = false;
    return isSaved;
  }
}
