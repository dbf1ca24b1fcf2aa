// Messages that are not in the transcript yet.
import { Clock, X } from "lucide";
import { useEffect } from "preact/hooks";
import { Button, IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { attempt } from "../ui/toast";
import { mayEdit } from "../wire/rights";
import type { Queued } from "../wire/types";
import type { Conversation } from "./conversation";
import { Bubble } from "./Entry";
import { textOf } from "./messages";
import type { Outbox, Unsent } from "./outbox";

interface Props {
  conversation: Conversation;
  outbox: Outbox;
}

export function Queue({ conversation, outbox }: Props) {
  const queued = conversation.queued.value;
  if (queued.length === 0) return null;
  const withdraw = async ({ runId, message }: Queued) => {
    if (!(await conversation.withdraw(runId))) return;
    if (message.role === "user" && !message.__openclaw.kind) outbox.takeBack(textOf(message), outbox.imagesOf(runId));
  };
  return (
    <ol class="chat-queue" aria-label="Queued messages">
      {queued.map((entry) => (
        <li key={entry.runId} class="row">
          <Icon of={Clock} />
          <span class="badge">{entry.message.__openclaw.kind ?? "Queued"}</span>
          <span class="grow truncate">{textOf(entry.message) || "An image"}</span>
          {mayEdit.value && <IconButton icon={X} label="Withdraw" onClick={() => attempt(withdraw(entry))} />}
        </li>
      ))}
    </ol>
  );
}

export function UnsentMessage({ conversation, outbox, message }: Props & { message: Unsent }) {
  // It may have arrived although the answer was lost.
  const hasArrived = conversation.holds(message.id);
  useEffect(() => {
    if (hasArrived) outbox.forget(message);
  }, [hasArrived]);
  if (hasArrived) return null;

  const images = outbox.imagesOf(message.id);
  const edit = () => {
    outbox.takeBack(message.text, images);
    outbox.forget(message);
  };
  const lostImages = images.length < message.imageCount;
  return (
    <div class="unsent">
      <Bubble text={message.text} images={images} />
      {message.problem && (
        <div class="row wrap" role="alert">
          <p>
            Not sent. {message.problem} {lostImages && "Choose Edit and attach its images again."}
          </p>
          {!lostImages && <Button onClick={() => outbox.send(message)}>Retry</Button>}
          <Button onClick={edit}>Edit</Button>
        </div>
      )}
    </div>
  );
}
