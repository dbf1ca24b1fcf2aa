import { RotateCcw } from "lucide";
import { Link } from "../app/router";
import { Button } from "../ui/Button";
import { isAdmin } from "../wire/rights";
import type { Conversation } from "./conversation";
import { imagesOf, textOf } from "./messages";
import type { Outbox } from "./outbox";

/** What a person can do when the run for their last message has come to grief. */
export function WayOn({ conversation, outbox }: { conversation: Conversation; outbox: Outbox }) {
  const messages = conversation.messages.value;
  const { kind, status, runId } = messages.at(-1)?.__openclaw ?? {};
  if (kind !== "outcome" || status === "killed" || conversation.isRunning.value) return null;
  const asked = messages.find(({ role, __openclaw: meta }) => role === "user" && !meta.kind && meta.runId === runId);
  if (!asked) return null;
  return (
    <div class="row wrap">
      <Button icon={RotateCcw} onClick={() => outbox.sendNew(textOf(asked), imagesOf(asked))}>
        Try again
      </Button>
      {isAdmin.value && status === "failed" && (
        <Link href="/settings" class="button quiet">
          Check the model
        </Link>
      )}
    </div>
  );
}
