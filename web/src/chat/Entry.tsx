import { Brain, CalendarClock, FoldVertical, GitFork, type IconNode, MousePointerClick, RotateCcw } from "lucide";
import { CopyButton } from "../ui/CopyButton";
import { Icon } from "../ui/Icon";
import { Time } from "../ui/Time";
import type { Attachment, Message, MessageKind } from "../wire/types";
import type { Conversation } from "./conversation";
import { Fold } from "./Fold";
import { Images } from "./Images";
import { Markdown } from "./Markdown";
import { type Entry, imagesOf, textOf, thinkingOf } from "./messages";
import { PreviewCard } from "./Preview";
import { Outcome, SubagentResult } from "./Runs";
import { ToolCard } from "./ToolCard";

/** Requests that nobody typed here. */
const ORIGINS: Partial<Record<MessageKind, [IconNode, (source?: string) => string]>> = {
  widget: [MousePointerClick, (name) => `Sent by the widget ${name}`],
  task: [GitFork, () => "Task from the parent session"],
  cron: [CalendarClock, () => "Sent by a schedule"],
};

export function EntryView({ conversation, message, results }: Entry & { conversation: Conversation }) {
  const { kind, source, status } = message.__openclaw;
  const text = textOf(message);
  const origin = kind && ORIGINS[kind];
  if (origin) {
    return (
      <div class="relayed">
        <p class="row muted">
          <Icon of={origin[0]} /> {origin[1](source)}
        </p>
        <p class="verbatim">{text}</p>
      </div>
    );
  }
  switch (kind) {
    case "reset":
      return (
        <p class="fresh-start row muted">
          <Icon of={RotateCcw} /> Started afresh <Time at={message.timestamp} />
        </p>
      );
    case "outcome":
      return <Outcome status={status} text={text} />;
    case "subagent":
      return <SubagentResult message={message} />;
    case "compaction":
      return <Aside icon={FoldVertical} title="Earlier messages were summarized for the model" text={text} />;
    case "notices":
      return <Aside icon={MousePointerClick} title="Widgets reported to the agent" text={text} />;
    case "preview":
      return message.content.map(
        (part) => part.type === "canvas" && <PreviewCard conversation={conversation} preview={part.preview} />,
      );
  }
  if (message.role === "user") return <Bubble text={text} images={imagesOf(message)} />;
  // Its call is on an older page.
  if (message.role === "toolResult") return <ToolCard name={message.toolName ?? "Tool"} result={message} />;
  if (message.role === "system") return <p class="verbatim muted">{text}</p>;
  return <Answer message={message} results={results} />;
}

export function Bubble({ text, images }: { text: string; images: Attachment[] }) {
  return (
    <div class="bubble">
      <Images of={images} />
      {text && (
        <p class="verbatim" dir="auto">
          {text}
        </p>
      )}
    </div>
  );
}

export function Thinking({ text, isStreaming }: { text: string; isStreaming?: boolean }) {
  const summary = (
    <>
      <Icon of={Brain} /> {isStreaming ? "Thinking…" : "Thinking"}
    </>
  );
  return (
    <Fold class="aside" summary={summary}>
      <Markdown text={text} isStreaming={isStreaming} />
    </Fold>
  );
}

function Aside({ icon, title, text }: { icon: IconNode; title: string; text: string }) {
  const summary = (
    <>
      <Icon of={icon} /> {title}
    </>
  );
  return (
    <Fold class="aside" summary={summary}>
      <p class="verbatim">{text}</p>
    </Fold>
  );
}

function Answer({ message, results }: Entry) {
  const [text, thinking] = [textOf(message), thinkingOf(message)];
  const calls = message.content.filter((part) => part.type === "toolCall");
  return (
    <>
      {thinking.trim() && <Thinking text={thinking} />}
      {text.trim() && <Markdown text={text} />}
      <Images of={imagesOf(message)} />
      {calls.map(({ id, name, arguments: args }) => (
        <ToolCard name={name} args={args} result={results.find(({ toolCallId }) => toolCallId === id)} />
      ))}
      {message.stopReason === "length" && <p class="muted">The reply was cut off at the model’s limit of length.</p>}
      {text.trim() && calls.length === 0 && <Byline message={message} />}
    </>
  );
}

function Byline({ message }: { message: Message }) {
  return (
    <div class="byline row muted">
      <CopyButton label="Copy the reply" text={textOf(message)} />
      <Time at={message.timestamp} />
      <span class="truncate">{message.model}</span>
    </div>
  );
}
