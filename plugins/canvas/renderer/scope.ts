import { ExpressionParser } from "@a2ui/web_core/expressions";
import { DataModel } from "@a2ui/web_core/state";
import { orElse } from "./faults";
import { callOfficial, formatDate } from "./functions";
import type { Surface } from "./surface";
import { type Check, type Fields, isFields, mapValues } from "./wire";

const parser = new ExpressionParser();

// A format string may come from data and name itself, so each value has a budget of calls and characters.
const BUDGET = 1_000_000;
const CALL_COST = 1_000;

interface Run {
  /** "@" where bindings and calls are marked as in 1.0. */
  mark: string;
  budget: { left: number };
}

/** Where in the data a component stands: at the root, or on one item of a template. */
export class Scope {
  readonly #mark: string;

  constructor(
    readonly surface: Surface,
    readonly base = "/",
    readonly index?: number,
  ) {
    this.#mark = surface.page.version === "1.0" ? "@" : "";
  }

  /** A scope for each item of the list or map at `path`. */
  items(path: string): Scope[] {
    const base = this.#absolute(path);
    const list = this.surface.read(base);
    const entries = typeof list === "object" && list !== null ? Object.entries(list) : [];
    return entries
      .filter(([, item]) => item !== undefined)
      .map(
        ([key], index) => new Scope(this.surface, `${base}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`, index),
      );
  }

  /** The path that an input writes to, if its value is a binding. */
  pathOf(value: unknown): string | undefined {
    const path = isFields(value) && value[`${this.#mark}path`];
    return typeof path === "string" ? this.#absolute(path) : undefined;
  }

  /** Tells one drawing of a component from the others that a template makes. */
  placeOf(id: string): string {
    return JSON.stringify([id, this.base]);
  }

  value(value: unknown): unknown {
    return orElse(undefined, () => this.#evaluate(value, { mark: this.#mark, budget: { left: BUDGET } }));
  }

  text(value: unknown): string {
    return toText(this.value(value));
  }

  flag(value: unknown): boolean {
    return Boolean(verdict(this.value(value)));
  }

  /** The message of the first check that fails. One that cannot be run blocks nobody. */
  failure(checks: Check[]): string | undefined {
    for (const { condition, message } of checks) {
      const result = orElse<unknown>(true, () =>
        this.#evaluate(condition, { mark: this.#mark, budget: { left: BUDGET } }),
      );
      if (!verdict(result)) return message ?? toText((isFields(result) && result.message) || "This is not valid.");
    }
  }

  #absolute(path: string): string {
    if (path === "" || path === ".") return this.base;
    const relative = DataModel.resolvePath(path.replace(/^\.?\//, ""), this.base);
    if (!path.startsWith("/")) return relative;
    // Templates of 0.8 write their item's fields with a leading slash too.
    const isItemField = this.surface.page.version === "v0.8" && this.surface.read(relative) !== undefined;
    return isItemField ? relative : path;
  }

  #evaluate(value: unknown, run: Run): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#evaluate(item, run));
    if (!isFields(value)) return value;
    const [path, name] = [value[`${run.mark}path`], value[`${run.mark}call`]];
    if (typeof path === "string") return this.surface.read(this.#absolute(path));
    const within = (fields: Fields) => mapValues(fields, (inner) => this.#evaluate(inner, run));
    if (typeof name === "string") return this.#call(name, isFields(value.args) ? within(value.args) : {}, run);
    return Object.fromEntries(Object.entries(within(value)).map(([key, inner]) => [key.replace(/^@@/, "@"), inner]));
  }

  #call(name: string, args: Fields, run: Run): unknown {
    spend(run, CALL_COST);
    switch (name) {
      case "formatString":
        return this.#format(toText(args.value), run);
      case "formatDate":
        return formatDate(args.value, toText(args.format));
      case "capitalize":
        return toText(args.value).replace(/^./u, (first) => first.toUpperCase());
      case "@index":
        if (this.index === undefined) throw new Error("@index has a value only inside a template");
        return this.index + Number(args.offset ?? 0);
      case "openUrl":
        // Evaluating opens nothing. A button with this action is drawn as a link.
        return { opens: toText(args.url) };
    }
    const result = callOfficial(name, args);
    return this.#mark ? result : verdict(result);
  }

  #format(template: string, run: Run): string {
    const parts = orElse<unknown[]>([template], () => parser.parse(template));
    return parts
      .map((part) => {
        const text = toText(this.#evaluate(part, { ...run, mark: "" }));
        spend(run, text.length + 1);
        return text;
      })
      .join("");
  }
}

function spend({ budget }: Run, cost: number) {
  budget.left -= cost;
  if (budget.left < 0) throw new Error("a value needs too many calls or too much text; simplify its format string");
}

/** The check functions of 1.0 answer `{valid, message}` where those of 0.9 answer true or false. */
function verdict(result: unknown): unknown {
  return isFields(result) && "valid" in result ? result.valid : result;
}

export function toText(value: unknown): string {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
}
