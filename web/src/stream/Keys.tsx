import type { RefObject } from "preact";
import { useRef } from "preact/hooks";
import { Button } from "../ui/Button";
import type { Phase } from "../wire/types";
import { modifiersOf } from "./pointer";
import type { Stream } from "./stream";

/** Keeps a paste within the socket's limit of 1 MiB, however it is escaped. */
const LONGEST_PASTE = 150_000;
const INPUT_METHOD_KEY_CODE = 229;
const COMMANDS: Record<string, string> = { a: "selectAll", x: "deleteBackward", y: "redo", z: "undo", Z: "redo" };

/** An unseen field that takes the keyboard for the page. Tab passes it by, so nobody is trapped unawares. */
export function Keys({ stream, field }: { stream: Stream; field: RefObject<HTMLTextAreaElement | null> }) {
  const door = useRef<HTMLButtonElement>(null);
  const lastKey = useRef("");

  const forward = (phase: Phase, event: KeyboardEvent, text?: string, command?: string) => {
    const { key, code, keyCode } = event;
    stream.send({ type: "key", phase, key, code, keyCode, text, command, modifiers: modifiersOf(event) });
  };
  const copy = async (event: KeyboardEvent) => {
    const text = await stream.selection();
    if (!text) return;
    await navigator.clipboard.writeText(text);
    if (event.key === "x") forward("down", event, undefined, COMMANDS.x);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const { key } = event;
    // AltGr, which types, comes as Control and Alt.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const isPaste = (isShortcut && key.toLowerCase() === "v") || (event.shiftKey && key === "Insert");
    const isSecondEscape = key === "Escape" && lastKey.current === key;
    lastKey.current = isSecondEscape ? "" : key;
    event.stopPropagation();
    if (isPaste || event.isComposing || event.keyCode === INPUT_METHOD_KEY_CODE || key === "Dead") return;
    event.preventDefault();
    if (isSecondEscape) return door.current?.focus();
    if (isShortcut && (key === "c" || key === "x")) {
      return copy(event).catch(() => stream.tell("Your browser did not let Pegboard use the clipboard."));
    }
    const typed = key === "Enter" ? "\r" : [...key].length === 1 ? key : undefined;
    const command = COMMANDS[event.shiftKey ? key.toUpperCase() : key];
    const phase = event.repeat ? "move" : "down";
    forward(phase, event, isShortcut ? undefined : typed, isShortcut ? command : undefined);
  };
  const type = (text: string) => {
    if (text.length > LONGEST_PASTE) stream.tell(`Paste at most ${LONGEST_PASTE.toLocaleString()} characters at once.`);
    else stream.send({ type: "text", text });
  };
  const flush = ({ currentTarget: target }: { currentTarget: HTMLTextAreaElement }) => {
    if (target.value) type(target.value);
    target.value = "";
  };

  return (
    <>
      <Button ref={door} class="stream-door" onClick={() => field.current?.focus()}>
        Type in the page
      </Button>
      <textarea
        ref={field}
        class="stream-keys"
        aria-label="Keys for the page"
        aria-description="Press Escape twice to leave"
        tabIndex={-1}
        autocapitalize="off"
        autocomplete="off"
        spellcheck={false}
        onFocus={() => (lastKey.current = "")}
        onKeyDown={onKeyDown}
        onKeyUp={(event) => event.isComposing || forward("up", event)}
        onInput={(event) => (event as InputEvent).isComposing || flush(event)}
        onCompositionUpdate={({ data }) => stream.send({ type: "compose", text: data })}
        onCompositionEnd={flush}
      />
      <p class="stream-hint" aria-hidden="true">
        <kbd>Esc</kbd> <kbd>Esc</kbd> to leave the page
      </p>
    </>
  );
}
