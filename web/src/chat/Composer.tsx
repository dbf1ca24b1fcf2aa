import { ArrowUp, CornerUpRight, ImagePlus, Square } from "lucide";
import { useEffect, useRef } from "preact/hooks";
import { justCreated, resetSession } from "../sessions/actions";
import { Button, IconButton } from "../ui/Button";
import { attempt } from "../ui/toast";
import { isAdmin } from "../wire/rights";
import type { QueueMode } from "../wire/types";
import { attach, IMAGE_TYPES } from "./attach";
import type { Conversation } from "./conversation";
import { Images } from "./Images";
import { ModelMenu } from "./ModelMenu";
import type { Outbox } from "./outbox";

const COMMANDS = ["/new", "/reset"];
/** Safari ends a composition before the Enter that confirms it, and marks that key only by this code. */
const COMPOSING_KEY_CODE = 229;

interface Props {
  conversation: Conversation;
  outbox: Outbox;
  onSent(): void;
}

export function Composer({ conversation, outbox, onSent }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const { draft, images } = outbox;
  const session = conversation.session.value;
  const isRunning = conversation.isRunning.value;
  const text = draft.value ?? "";
  const typed = text.trim().toLowerCase();
  const isEmpty = !typed && images.value.length === 0;
  const commands = typed && isAdmin.value ? COMMANDS.filter((command) => command.startsWith(typed)) : [];

  useEffect(() => {
    if (justCreated.peek() !== conversation.key) return;
    justCreated.value = undefined;
    field.current?.focus();
  }, []);

  const reset = () => {
    draft.value = undefined;
    if (session) resetSession(session);
  };
  const send = (queueMode?: QueueMode) => {
    field.current?.focus();
    if (isEmpty) return;
    if (COMMANDS.includes(typed)) return reset();
    outbox.sendDraft(queueMode);
    onSent();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === COMPOSING_KEY_CODE) return;
    event.preventDefault();
    send(isRunning && (event.metaKey || event.ctrlKey) ? "steer" : undefined);
  };
  const onPaste = (event: ClipboardEvent) => {
    const { files = [], types = [] } = event.clipboardData ?? {};
    // Spreadsheets and word processors put a picture of the selection beside its text.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attempt(attach(images, [...files]));
  };
  const onPicked = () => {
    const input = picker.current as HTMLInputElement;
    attempt(attach(images, [...(input.files ?? [])]));
    input.value = "";
  };

  return (
    <div class="composer">
      {commands.map((command) => (
        <button key={command} type="button" class="composer-command row" onClick={reset}>
          <code>{command}</code> <span class="muted truncate">Start afresh, and keep the board</span>
        </button>
      ))}
      <Images of={images.value} onRemove={(gone) => (images.value = images.value.filter((image) => image !== gone))} />
      <div class="composer-field" data-text={text}>
        <textarea
          ref={field}
          rows={1}
          dir="auto"
          aria-label="Message"
          enterkeyhint="send"
          placeholder={isRunning ? "Queue a message, or steer this run" : "Ask for a chart, a report or a form"}
          value={text}
          onInput={(event) => (draft.value = event.currentTarget.value || undefined)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
      </div>
      <div class="row">
        <IconButton icon={ImagePlus} label="Attach images" onClick={() => picker.current?.click()} />
        <input ref={picker} type="file" accept={IMAGE_TYPES.join()} multiple hidden onChange={onPicked} />
        <span class="composer-model grow">{session && <ModelMenu session={session} />}</span>
        {isRunning && !isEmpty && (
          <Button
            class="quiet"
            icon={CornerUpRight}
            title="Give this to the run in progress, before its next step (Ctrl+Enter)"
            onClick={() => send("steer")}
          >
            Steer
          </Button>
        )}
        {(isRunning || session?.hasActiveSubagentRun) && (
          <Button class="stop" icon={Square} onClick={() => attempt(conversation.abort())}>
            Stop
          </Button>
        )}
        <Button
          class="primary square"
          icon={ArrowUp}
          aria-label={isRunning ? "Queue" : "Send"}
          title={isRunning ? "Send after this run (Enter)" : "Send (Enter)"}
          disabled={isEmpty}
          onClick={() => send()}
        />
      </div>
    </div>
  );
}
