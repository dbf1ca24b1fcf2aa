import {
  CalendarClock,
  Check,
  CircleAlert,
  FileText,
  GitFork,
  Globe,
  type IconNode,
  LayoutDashboard,
  LoaderCircle,
  Pencil,
  SquareTerminal,
  Wrench,
} from "lucide";
import { Icon } from "../ui/Icon";
import type { Message } from "../wire/types";
import { Code } from "./Code";
import { Fold } from "./Fold";
import { Images } from "./Images";
import { imagesOf, parsed, textOf } from "./messages";
import { SubagentCard } from "./Runs";

const ICONS = new Map<string, IconNode>([
  ["show_widget", LayoutDashboard],
  ["dashboard", LayoutDashboard],
  ["read", FileText],
  ["write", Pencil],
  ["edit", Pencil],
  ["exec", SquareTerminal],
  ["web_fetch", Globe],
  ["cron", CalendarClock],
  ["sessions_spawn", GitFork],
]);
/** The arguments that say most about a call, in that order. */
const TELLING = ["action", "command", "path", "url", "title", "name", "label", "task"];
const STATES = { Running: LoaderCircle, Done: Check, Failed: CircleAlert };

interface Props {
  name: string;
  args?: unknown;
  result: Message | undefined;
}

export function ToolCard({ name, args, result }: Props) {
  const fields: Record<string, unknown> = args instanceof Object ? { ...args } : {};
  const telling = TELLING.map((field) => fields[field]).filter((value) => typeof value === "string");
  const state = result ? (result.isError ? "Failed" : "Done") : "Running";
  const childKey = result && name === "sessions_spawn" && parsed(textOf(result))?.childSessionKey;
  const summary = (
    <>
      <Icon of={ICONS.get(name) ?? Wrench} />
      <strong class="truncate">{name}</strong>
      <span class="grow truncate muted">{telling.slice(0, fields.action ? 2 : 1).join(" ")}</span>
      <span class="tool-state" role="img" aria-label={state} title={state}>
        <Icon of={STATES[state]} />
      </span>
    </>
  );
  if (typeof childKey === "string") return <SubagentCard childKey={childKey} task={String(fields.task ?? "")} />;
  return (
    <Fold class="tool" summary={summary}>
      {args !== undefined && <Arguments args={args} fields={fields} />}
      {result && <Result result={result} />}
    </Fold>
  );
}

/** Source code is unreadable as a JSON string, so each long text stands by itself. */
function Arguments({ args, fields }: { args: unknown; fields: Record<string, unknown> }) {
  const isLong = ([, value]: [string, unknown]) => typeof value === "string" && /\n|.{120}/.test(value);
  const long = Object.entries(fields).filter(isLong);
  const rest = long.length > 0 ? Object.fromEntries(Object.entries(fields).filter((field) => !isLong(field))) : args;
  return (
    <>
      <Code title="Arguments" language="json" source={JSON.stringify(rest, null, 2)} />
      {long.map(([field, value]) => (
        <Code key={field} title={field} language={String(value).startsWith("<") ? "html" : ""} source={String(value)} />
      ))}
    </>
  );
}

function Result({ result }: { result: Message }) {
  const json = parsed(textOf(result));
  const source = json ? JSON.stringify(json, null, 2) : textOf(result);
  return (
    <>
      <Code title={result.isError ? "Error" : "Result"} language={json ? "json" : ""} source={source} />
      <Images of={imagesOf(result)} />
    </>
  );
}
