import "./terminal.css";
import { Power, SquareTerminal } from "lucide";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { ViewProps } from "../layout/views";
import { Button, IconButton } from "../ui/Button";
import { ask } from "../ui/Dialog";
import { Pending } from "../ui/Pending";
import { Placeholder } from "../ui/Placeholder";
import { call } from "../wire/connection";
import { useLive } from "../wire/live";
import { Shell, shells } from "./shell";

export function TerminalView({ sessionKey }: ViewProps) {
  const live = useLive(() => call("terminals.status", {}));
  const state = live.data.value;
  if (!state) return <Pending of={live} />;

  const confirm = (enabled: boolean, consequence: string) =>
    ask(`Switch terminals ${enabled ? "on" : "off"}?`, {
      submit: enabled ? "Switch on" : "Switch off",
      danger: true,
      onSubmit: () => call("terminals.enable", { enabled }),
      children: <p class="muted">{consequence}</p>,
    }).then(live.refresh);
  const switchOn = () =>
    confirm(true, "Every administrator can then run any command on the gateway's machine, as the gateway's user.");
  const switchOff = () => confirm(false, "Every open terminal ends, with all that runs in it.");
  if (state.enabled) {
    return <Open sessionKey={sessionKey} onEnd={live.refresh} switchOff={state.inConfig ? undefined : switchOff} />;
  }
  const text = state.inConfig
    ? "config.toml has terminal = false."
    : "A terminal is a shell on the gateway's machine, in this agent's workspace. Only administrators get one.";
  return (
    <div class="terminal-off">
      <Placeholder icon={SquareTerminal} title="Terminals are off" text={text}>
        {!state.inConfig && <Button onClick={switchOn}>Switch on…</Button>}
      </Placeholder>
    </div>
  );
}

interface OpenProps {
  sessionKey: string;
  onEnd(): void;
  switchOff?(): void;
}

function Open({ sessionKey, onEnd, switchOff }: OpenProps) {
  const place = useRef<HTMLDivElement>(null);
  const shell = useMemo(() => shells.get(sessionKey) ?? new Shell(sessionKey), []);
  const start = () => {
    shell.start();
    if (!document.activeElement?.matches("input, textarea")) shell.screen.terminal.focus();
  };
  useLayoutEffect(() => {
    shell.screen.showIn(place.current as HTMLElement);
    start();
    return shell.ending.subscribe((ending) => ending && onEnd());
  }, []);
  const ending = shell.ending.value;
  return (
    <div class="terminal-view">
      <header class="row">
        <span class="muted truncate grow" title={shell.folder.value}>
          {shell.folder.value}
        </span>
        <span class="muted terminal-hint">Shift+Tab leaves</span>
        {switchOff && <IconButton icon={Power} label="Switch terminals off" onClick={switchOff} />}
      </header>
      <div ref={place} class="terminal-screen" />
      {ending && (
        <footer class="row">
          <p class="grow" role="status">
            {ending}
          </p>
          <Button onClick={start}>New shell</Button>
        </footer>
      )}
    </div>
  );
}
