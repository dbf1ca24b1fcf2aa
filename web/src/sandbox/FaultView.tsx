import "./faults.css";
import { useSignal } from "@preact/signals";
import { Check, CircleAlert, RotateCw, TriangleAlert, Wrench, X } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, IconButton } from "../ui/Button";
import { useExtent } from "../ui/hooks";
import { Icon } from "../ui/Icon";
import { Placeholder } from "../ui/Placeholder";
import { attempt } from "../ui/toast";
import { mayEdit } from "../wire/rights";
import type { Fault } from "../wire/types";
import type { Faults } from "./faults";
import { describeFault } from "./faults";
import type { Trouble } from "./link";
import { restartHung } from "./recovery";

const TROUBLES: Record<Exclude<Trouble, "restarting">, [title: string, explanation?: string]> = {
  hung: ["This widget is not responding", "Its script, or that of another widget, is stuck or has crashed."],
  stopped: ["This widget stopped responding"],
  left: ["This widget left its page", "It tried to go to another address, which widgets may not do."],
  looping: ["This widget kept reloading", "It reloaded itself again and again, so it was stopped."],
};

interface Props {
  faults: Faults;
  trouble: Trouble | undefined;
  /** The pixels that this takes below the frame. */
  onHeight(pixels: number): void;
  reload(): void;
  remove?(): Promise<void>;
}

/** A bar below a document that still runs, or a cover in place of one that does not. */
export function FaultView({ faults, trouble, onHeight, reload, remove }: Props) {
  const dismissed = useSignal(0);
  const list = faults.list.value;
  if (!trouble) {
    const onDismiss = () => (dismissed.value = list.length);
    return list.length > dismissed.value ? <Bar faults={faults} onHeight={onHeight} onDismiss={onDismiss} /> : null;
  }
  if (trouble === "restarting") {
    return (
      <div class="widget-cover" role="status">
        <Placeholder icon={RotateCw} title="Restarting…" />
      </div>
    );
  }
  const [title, text = describeFault(list.at(-1) as Fault)] = TROUBLES[trouble];
  return (
    <div class="widget-cover" role="alert">
      <Placeholder icon={TriangleAlert} tone="warn" title={title} text={text}>
        {trouble !== "hung" && <AskAgent faults={faults} />}
        <Button onClick={() => (trouble === "hung" ? restartHung() : reload())}>Reload</Button>
        {remove && <Button onClick={() => (trouble === "hung" ? restartHung(remove()) : remove())}>Remove</Button>}
      </Placeholder>
    </div>
  );
}

function Bar({ faults, onHeight, onDismiss }: Pick<Props, "faults" | "onHeight"> & { onDismiss(): void }) {
  const bar = useRef<HTMLDivElement>(null);
  const height = useExtent(bar, "offsetHeight");
  useLayoutEffect(() => {
    onHeight(height);
    return () => onHeight(0);
  }, [height]);
  return (
    <div ref={bar} class="widget-faults">
      <div class="widget-error" role="alert">
        <Icon of={CircleAlert} />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <ul tabIndex={0}>
          {faults.list.value.map((fault) => (
            <li key={fault.message}>{describeFault(fault)}</li>
          ))}
        </ul>
        <IconButton icon={X} label="Dismiss the error" onClick={onDismiss} />
        <AskAgent faults={faults} />
      </div>
    </div>
  );
}

function AskAgent({ faults }: { faults: Faults }) {
  const state = useSignal<"asking" | "asked">();
  if (!mayEdit.value || !faults.canAsk || faults.list.value.length === 0) return null;
  async function ask() {
    if (state.value) return;
    state.value = "asking";
    await attempt(faults.askAgent().then(() => (state.value = "asked")));
    if (state.value === "asking") state.value = undefined;
  }
  const asked = state.value === "asked";
  return (
    <Button icon={asked ? Check : Wrench} aria-disabled={state.value !== undefined} onClick={ask}>
      {asked ? "Asked the agent" : "Ask the agent to fix it"}
    </Button>
  );
}
