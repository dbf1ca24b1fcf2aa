import { Loader } from "lucide";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Conversation } from "../chat/conversation";
import { Markdown } from "../chat/Markdown";
import { Icon } from "../ui/Icon";
import { SessionLink } from "./EventRow";

/** Enough for the composer to know what has been sent. The events themselves come from the feed. */
const MESSAGES_KEPT = 20;

export function useConversation(sessionKey: string) {
  const conversation = useMemo(() => new Conversation(sessionKey, MESSAGES_KEPT), [sessionKey]);
  useLayoutEffect(() => conversation.follow(), [conversation]);
  return conversation;
}

/** The reply that is being written, which is not an event until it is whole. */
export function LiveEvent({ sessionKey, namesSession }: { sessionKey: string; namesSession: boolean }) {
  const conversation = useConversation(sessionKey);
  const { text, thinking, phase } = conversation.reply.value ?? {};
  if (!conversation.isRunning.value) return null;
  const isStalled = conversation.session.value?.stalledSince !== undefined;
  const label = isStalled ? "Stalled" : text ? "Responding" : thinking ? "Thinking" : "Working";
  return (
    <div class="event" data-type="live">
      <span class="emblem" data-tone={isStalled ? "warn" : "accent"}>
        <Icon of={Loader} />
      </span>
      <div class="row event-head">
        <strong>{label}</strong>
        <span class="grow truncate muted">{phase ?? (!text && thinking?.slice(-120))}</span>
        {namesSession && <SessionLink sessionKey={sessionKey} />}
      </div>
      {text && (
        <div class="event-body">
          <Markdown text={text} isStreaming />
        </div>
      )}
    </div>
  );
}
