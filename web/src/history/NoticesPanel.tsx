import { MessageSquareText, MousePointerClick } from "lucide";
import { parsed } from "../chat/messages";
import type { ViewProps } from "../layout/views";
import { describeFault } from "../sandbox/faults";
import { Icon } from "../ui/Icon";
import { Time } from "../ui/Time";
import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import type { Fault } from "../wire/types";
import { Entries } from "./Entries";

export function NoticesPanel({ sessionKey }: ViewProps) {
  const list = useLive(
    () => call("sessions.notices", { key: sessionKey }),
    (refresh) => [
      on("session.notice", (notice) => notice.sessionKey === sessionKey && refresh()),
      on("sessions.changed", (change) => change.sessionKey === sessionKey && change.reason === "reset" && refresh()),
    ],
  );
  const entries = list.data.value?.notices.toReversed().map(({ id, kind, text, widget, at, delivered }) => (
    <li key={id} class="entry-line">
      <Icon of={kind === "prompt" ? MessageSquareText : MousePointerClick} />
      <div class="grow">
        {kind === "prompt" ? <p>{text}</p> : <Event text={text} />}
        <small>
          {widget} · <Time at={at} />
        </small>
      </div>
      <span class="badge" data-tone={delivered ? undefined : "accent"}>
        {delivered ? "Heard" : "Waiting"}
      </span>
    </li>
  ));
  const text = "Clicks, prompts and errors from widgets appear here. The agent hears them with its next tool result.";
  const empty = { icon: MousePointerClick, title: "No notices yet", text };
  return <Entries title="Notices for the agent" empty={empty} of={list} entries={entries} />;
}

function Event({ text }: { text: string }) {
  const fault = parsed(text)?.fault as Fault | undefined;
  return typeof fault?.message === "string" ? <p>{describeFault(fault)}</p> : <code>{text}</code>;
}
