import "./plugins.css";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Problem } from "../ui/Problem";
import { call, hello } from "../wire/connection";
import { every, useLive } from "../wire/live";
import type { LogLine } from "../wire/types";

const POLL_MS = 1000;
const MOST_LINES = 500;

function logReader(pluginId: string) {
  let lines: LogLine[] = [];
  let bootId: string | undefined;
  return async () => {
    // Lines are numbered afresh after a restart.
    if (bootId !== hello.value?.server.bootId) lines = [];
    bootId = hello.value?.server.bootId;
    const added = (await call("plugins.logs", { pluginId, after: lines.at(-1)?.seq })).lines;
    if (added.length > 0) lines = [...lines, ...added].slice(-MOST_LINES);
    return lines;
  };
}

export function PluginLog({ pluginId }: { pluginId: string }) {
  return <Log read={logReader(pluginId)} />;
}

export function Log({ read }: { read(): Promise<LogLine[]> }) {
  const log = useLive(read, (refresh) => [every(POLL_MS, refresh)]);
  const element = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const lines = log.data.value;
  useLayoutEffect(() => {
    if (following.current) element.current?.scrollTo(0, element.current.scrollHeight);
  }, [lines]);
  return (
    <div
      ref={element}
      class="panel plugin-log"
      role="log"
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      <Problem message={log.error.value} />
      {lines?.length === 0 && <p class="muted">Nothing has been logged since the gateway started.</p>}
      {lines?.map(({ seq, at, level, message }) => (
        <pre key={seq} data-level={level}>
          <span class="muted">{new Date(at).toLocaleTimeString([], { hourCycle: "h23" })}</span>
          <b>{level}</b>
          <span>{message}</span>
        </pre>
      ))}
    </div>
  );
}
