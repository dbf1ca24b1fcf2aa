import "./approvals.css";
import { useSignal } from "@preact/signals";
import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Link, sessionPath } from "../app/router";
import { inbox } from "../inbox/store";
import { nameByKey } from "../sessions/names";
import { Button } from "../ui/Button";
import { Emblem } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { Time } from "../ui/Time";
import { toast } from "../ui/toast";
import { madeVisible } from "../ui/visible";
import { call } from "../wire/connection";
import type { Decision, InboxItem } from "../wire/types";

interface Props {
  item: InboxItem;
  name: string;
  icon: IconNode;
  who: string;
  wants: ComponentChildren;
  /** What a yes would mean. */
  note: string;
  /** For a card that is shown in its own session. */
  inPlace?: boolean;
  children?: ComponentChildren;
}

export function DecisionCard({ item, name, icon, who, wants, note, inPlace, children }: Props) {
  const { id, sessionKey, expiresAt } = item;
  const busy = useSignal(false);
  const failure = useSignal<string>();
  const decide = async (decision: Decision) => {
    busy.value = true;
    const refusal = await call("inbox.decide", { id, decision }).then(
      () => undefined,
      (error: Error) => `Your decision was not saved: ${error.message}`,
    );
    await inbox.refresh();
    failure.value = refusal;
    busy.value = false;
    // The card has gone, and cannot say so itself.
    if (refusal && !inbox.data.peek()?.items.some((other) => other.id === id)) toast(refusal, true);
  };
  return (
    <section class="decision panel stack" aria-label={`Approve ${name}`}>
      <div class="row">
        <Emblem of={icon} tone="warn" />
        <div class="grow">
          <p>
            <strong>{who}</strong> {wants}
            {sessionKey && !inPlace && <InSession sessionKey={sessionKey} />}
          </p>
          <p class="muted">{note}</p>
        </div>
      </div>
      {children}
      <Problem message={failure.value} />
      <div class="decision-buttons row wrap">
        <Button class="primary" disabled={busy.value} onClick={() => decide("granted")}>
          Allow
        </Button>
        <Button disabled={busy.value} onClick={() => decide("rejected")}>
          Reject
        </Button>
        {expiresAt && (
          <p class="muted">
            Unanswered, it is rejected at <Time at={expiresAt} />.
          </p>
        )}
      </div>
    </section>
  );
}

function InSession({ sessionKey: key }: { sessionKey: string }) {
  return (
    <>
      {" in "}
      <Link href={sessionPath(key)}>{nameByKey(key)}</Link>
    </>
  );
}

const LINES_IN_VIEW = 8;

/** Text to be approved, with nothing hidden in it. */
export function Literal({ text }: { text: string }) {
  const shown = madeVisible(text);
  const lines = shown.split("\n").length;
  return (
    <>
      <pre class="quote">{shown}</pre>
      {lines > LINES_IN_VIEW && <p class="muted">{lines} lines: scroll to read them all.</p>}
    </>
  );
}
