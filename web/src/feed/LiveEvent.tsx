import { useSignal } from "@preact/signals";
import { Loader } from "lucide";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { Conversation } from "../chat/conversation";
import { Markdown } from "../chat/Markdown";
import { Icon } from "../ui/Icon";
import { SessionLink } from "./EventRow";

/** Enough for the composer to know what has been sent. The events themselves come from the feed. */
const MESSAGES_KEPT = 20;
/** Among all sessions, a run that is over sooner than this is not worth following. */
const LASTING_MS = 300;

export function useConversation(sessionKey: string) {
  const conversation = useMemo(() => new Conversation(sessionKey, MESSAGES_KEPT), [sessionKey]);
  useLayoutEffect(() => conversation.follow(), [conversation]);
  return conversation;
}

interface Props {
  sessionKey: string;
  namesSession: boolean;
}

/** The reply that is being written, which is not an event until it is whole. */
export function LiveEvent(props: Props) {
  const isLasting = useSignal(!props.namesSession);
  useEffect(() => {
    const timer = setTimeout(() => (isLasting.value = true), LASTING_MS);
    return () => clearTimeout(timer);
  }, []);
  return isLasting.value ? <Reply {...props} /> : null;
}

function Reply({ sessionKey, namesSession }: Props) {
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
