import { getValue } from "@a2ui/web_core/reactivity";
import { DataModel } from "@a2ui/web_core/state";
import { signal } from "@preact/signals";
import { orElse } from "./faults";
import { Memory } from "./memory";
import { upgrade } from "./v08";
import type { Component, Drawing, Message, Page, Theme } from "./wire";

/** The keys that the data model refuses. The author was told when the source was stored. */
const FORBIDDEN = /(^|\/)(__proto__|constructor|prototype)(\/|$)/;

/** One surface's components and data, once all its messages have been played. */
export class Surface {
  readonly components = new Map<string, Component>();
  readonly data = new DataModel();
  /** What became of the last action, and which button it came from. It lasts until the next edit. */
  readonly status = signal<{ button: string; text: string; state: "sending" | "sent" | "failed" } | undefined>(
    undefined,
  );
  /** What has been entered in the inputs that are bound to no path. */
  readonly unbound = signal<Record<string, unknown>>({});
  readonly memory: Memory;
  theme?: Theme;
  sendsData = false;

  constructor(
    readonly page: Page,
    readonly drawing: Drawing,
  ) {
    for (const message of page.version === "v0.8" ? drawing.messages.flatMap(upgrade) : drawing.messages) {
      this.#play(message);
    }
    this.memory = new Memory(drawing.id);
    for (const place of this.memory.places()) {
      const entry = this.memory.recall(place, this.#authored(place));
      if (entry) this.#show(place, entry.now);
    }
    this.memory.follow((place, value) => this.#show(place, value));
  }

  /** `place` is a path, or for an unbound input its `Scope.placeOf`. A secret is not kept. */
  enter(place: string, value: unknown, isSecret: boolean) {
    if (!isSecret) this.memory.keep(place, this.#authored(place), value);
    this.#show(place, value);
    this.status.value = undefined;
  }

  #authored(place: string) {
    if (place.startsWith("/")) return orElse(undefined, () => this.read(place));
    return this.components.get(JSON.parse(place)[0])?.value;
  }

  #show(place: string, value: unknown) {
    if (place.startsWith("/")) this.write(place, value);
    else this.unbound.value = { ...this.unbound.value, [place]: value };
  }

  #play({ createSurface, updateComponents, updateDataModel }: Message) {
    for (const component of (createSurface ?? updateComponents)?.components ?? []) {
      this.components.set(component.id, component);
    }
    if (updateDataModel) {
      // 1.0 deletes with null, where 0.9 leaves the value out.
      const { path = "/", value } = updateDataModel;
      this.write(path, this.page.version === "1.0" ? (value ?? undefined) : value);
    }
    if (createSurface) {
      this.theme = createSurface.theme;
      this.sendsData = createSurface.sendDataModel ?? false;
      if (createSurface.dataModel) this.write("/", createSurface.dataModel);
    }
  }

  /** A component that reads a path while drawing is drawn again when it changes. */
  read(path: string): unknown {
    return FORBIDDEN.test(path) ? undefined : getValue(this.data.getSignal(path));
  }

  write(path: string, value: unknown) {
    if (!FORBIDDEN.test(path)) orElse(undefined, () => void this.data.set(path, value));
  }
}
