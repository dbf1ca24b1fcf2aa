// What a person has entered, kept in the widget's localStorage.
import { orElse } from "./faults";

/** A surface, and in it a path of the data or an input that is bound to none. */
type Key = [surface: string, place: string];

interface Entry {
  /** What the source had there. If an update changes that, the update wins. */
  was: string;
  now: unknown;
  /** The source in which an action carried it off. The agent's next source starts afresh. */
  sentIn?: number;
}

const source = [...(document.getElementById("a2ui-page")?.textContent ?? "")].reduce(
  (hash, character) => (Math.imul(hash, 31) + character.charCodeAt(0)) | 0,
  0,
);

const describe = (value: unknown) => JSON.stringify(value ?? null);
const read = (key: string): Entry | null => JSON.parse(localStorage.getItem(key) ?? "null");
const write = (key: string, entry: Entry) => orElse(undefined, () => localStorage.setItem(key, JSON.stringify(entry)));

export class Memory {
  constructor(readonly surface: string) {}

  /** The places that hold input. */
  places() {
    const keys = Object.keys(localStorage).map((key): Key => JSON.parse(key));
    return keys.filter(([surface]) => surface === this.surface).map(([, place]) => place);
  }

  /** What was entered in place of `authored`, unless that no longer applies. */
  recall(place: string, authored: unknown) {
    const entry = read(this.#key(place));
    if (entry?.was === describe(authored) && (entry.sentIn ?? source) === source) return entry;
    localStorage.removeItem(this.#key(place));
  }

  keep(place: string, before: unknown, now: unknown) {
    write(this.#key(place), { was: read(this.#key(place))?.was ?? describe(before), now });
  }

  markSent() {
    for (const key of this.places().map((place) => this.#key(place))) {
      write(key, { ...(read(key) as Entry), sentIn: source });
    }
  }

  /** Hears what is entered on another device. */
  follow(hear: (place: string, value: unknown) => void) {
    addEventListener("storage", ({ key, newValue }) => {
      const [surface, place]: Key = JSON.parse(key ?? "[]");
      if (surface === this.surface && newValue) hear(place, JSON.parse(newValue).now);
    });
  }

  #key(place: string) {
    return JSON.stringify([this.surface, place] satisfies Key);
  }
}
