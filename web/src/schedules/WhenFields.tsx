import { type Signal, useSignal, useSignalEffect } from "@preact/signals";
import { Segmented } from "../ui/Button";
import { Field } from "../ui/Form";
import { call } from "../wire/connection";
import type { Schedule } from "../wire/types";
import { UNIT_NAMES, UNITS, type Unit, when } from "./words";

const KINDS = ["Daily", "Interval", "Once", "Cron"] as const;
const DAYS = {
  "*": "Every day",
  "MON-FRI": "Weekdays",
  "SAT,SUN": "Weekends",
  MON: "Mondays",
  TUE: "Tuesdays",
  WED: "Wednesdays",
  THU: "Thursdays",
  FRI: "Fridays",
  SAT: "Saturdays",
  SUN: "Sundays",
};
const TYPING_MS = 200;

/** What is typed. Every kind keeps its own fields, so that switching between them loses nothing. */
interface WhenDraft {
  kind: (typeof KINDS)[number];
  time: string;
  days: string;
  count: string;
  unit: Unit;
  at: string;
  expr: string;
  tz: string;
}

/** As a `datetime-local` field holds it. */
const localTime = (at: number) =>
  new Date(at - new Date(at).getTimezoneOffset() * UNITS.minute).toISOString().slice(0, 16);

export function draftOf(schedule: Schedule | undefined): WhenDraft {
  const blank: WhenDraft = {
    kind: "Daily",
    time: "09:00",
    days: "*",
    count: "1",
    unit: "hour",
    at: localTime(Date.now() + UNITS.hour),
    expr: "0 9 1 * *",
    tz: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  switch (schedule?.kind) {
    case undefined:
      return blank;
    case "at":
      return { ...blank, kind: "Once", at: localTime(Date.parse(schedule.at) || Date.now()) };
    case "every": {
      const unit = UNIT_NAMES.find((name) => schedule.everyMs % UNITS[name] === 0) ?? "second";
      return { ...blank, kind: "Interval", unit, count: String(schedule.everyMs / UNITS[unit]) };
    }
    case "cron": {
      const { expr, tz = "" } = schedule;
      const [, minute = "", hour = "", days = ""] = /^(\d\d?) (\d\d?) \* \* (\S+)$/.exec(expr) ?? [];
      if (!Object.hasOwn(DAYS, days)) return { ...blank, kind: "Cron", expr, tz };
      return { ...blank, expr, tz, days, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` };
    }
  }
}

export function scheduleFrom({ kind, time, days, count, unit, at, expr, tz }: WhenDraft): Schedule {
  const zone = tz.trim() || undefined;
  const [hour, minute] = time.split(":").map(Number);
  switch (kind) {
    case "Daily":
      return { kind: "cron", expr: `${minute} ${hour} * * ${days}`, tz: zone };
    case "Interval":
      return { kind: "every", everyMs: Math.round(Number(count) * UNITS[unit]) };
    case "Once":
      return { kind: "at", at: new Date(at).toJSON() ?? "" };
    case "Cron":
      return { kind: "cron", expr, tz: zone };
  }
}

export function WhenFields({ draft }: { draft: Signal<WhenDraft> }) {
  const { kind } = draft.value;
  const bound = (field: keyof WhenDraft) => ({
    value: draft.value[field],
    required: field !== "tz",
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      (draft.value = { ...draft.value, [field]: currentTarget.value }),
  });
  return (
    <div class="stack schedule-when">
      <Segmented options={KINDS} value={kind} onChange={(kind) => (draft.value = { ...draft.value, kind })} />
      <div class="schedule-fields" key={kind}>
        {kind === "Daily" && (
          <>
            <Field label="Days">
              <select {...bound("days")}>
                {Object.entries(DAYS).map(([value, name]) => (
                  <option value={value}>{name}</option>
                ))}
              </select>
            </Field>
            <Field label="Time">
              <input type="time" {...bound("time")} />
            </Field>
          </>
        )}
        {kind === "Interval" && (
          <>
            <Field label="Every">
              <input type="number" min={1} step="any" {...bound("count")} />
            </Field>
            <Field label="Unit">
              <select {...bound("unit")}>
                {UNIT_NAMES.map((unit) => (
                  <option value={unit}>{unit}s</option>
                ))}
              </select>
            </Field>
          </>
        )}
        {kind === "Once" && (
          <Field label="Date and time">
            <input type="datetime-local" {...bound("at")} />
          </Field>
        )}
        {kind === "Cron" && (
          <Field label="Expression" hint="Minute, hour, day, month, weekday">
            <input autocomplete="off" spellcheck={false} {...bound("expr")} />
          </Field>
        )}
        {(kind === "Daily" || kind === "Cron") && (
          <Field label="Time zone">
            <input list="time-zones" placeholder="The gateway's" {...bound("tz")} />
          </Field>
        )}
      </div>
      <datalist id="time-zones">
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option value={zone} />
        ))}
      </datalist>
      <Preview draft={draft} />
    </div>
  );
}

/** The gateway works the times out, so that what is shown is what will happen. */
function Preview({ draft }: { draft: Signal<WhenDraft> }) {
  const shown = useSignal({ text: "", failed: false });
  useSignalEffect(() => {
    const typed = draft.value;
    const show = (text: string, failed = false) => {
      if (typed === draft.peek()) shown.value = { text, failed };
    };
    const read = () =>
      call("cron.preview", { schedule: scheduleFrom(typed) }).then(
        ({ text, nextRunsAtMs }) =>
          show(`${typed.kind === "Cron" ? `${text}. ` : ""}Runs ${nextRunsAtMs.map(when).join(", then ")}.`),
        (error: Error) => show(error.message, true),
      );
    const timer = setTimeout(read, TYPING_MS);
    return () => clearTimeout(timer);
  });
  return (
    <p class="schedule-preview" role="status" data-failed={shown.value.failed}>
      {shown.value.text}
    </p>
  );
}
