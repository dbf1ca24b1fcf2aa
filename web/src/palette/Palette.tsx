import "./palette.css";
import { useSignal } from "@preact/signals";
import { Search, X } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { call, status } from "../wire/connection";
import { useLive } from "../wire/live";
import { type Choice, foundGroups, localGroups } from "./choices";
import { isPaletteOpen } from "./open";

const MOST_RECENT = 5;

export function Palette() {
  const dialog = useRef<HTMLDialogElement>(null);
  const search = useSignal("");
  const chosenId = useSignal<string>();
  const found = useLive(async () => {
    const asked = search.peek().trim();
    return { asked, ...(await call("board.find", { search: asked })) };
  });
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const groupsNow = () => {
    const text = search.value.trim();
    const answer = found.data.value;
    const isOutdated = answer?.asked !== text && (status.value !== "online" || found.error.value);
    const sessions = answer?.sessions.slice(0, text ? undefined : MOST_RECENT) ?? [];
    const remote = answer && !isOutdated ? foundGroups({ sessions, widgets: answer.widgets }) : [];
    // What the page knows comes at once, so it goes first and nothing moves under the selection.
    const groups = text ? [...localGroups(text), ...remote] : [...remote, ...localGroups(text)];
    return groups.filter(([, choices]) => choices.length > 0);
  };
  const groups = groupsNow();
  const choices = groups.flatMap(([, choices]) => choices);
  const chosen = choices.find(({ id }) => id === chosenId.value) ?? choices[0];
  const index = chosen ? choices.indexOf(chosen) : -1;
  const isSearching =
    status.value === "online" && !found.error.value && found.data.value?.asked !== search.value.trim();
  useLayoutEffect(() => {
    dialog.current?.querySelector("[aria-selected='true']")?.scrollIntoView({ block: "nearest" });
  }, [chosen?.id]);

  const close = () => {
    dialog.current?.close();
    isPaletteOpen.value = false;
  };
  const run = (choice: Choice | undefined) => {
    if (!choice || !dialog.current?.open) return;
    close();
    choice.run();
  };
  const pointAt = ({ movementX, movementY }: PointerEvent, { id }: Choice) => {
    // A list that scrolls under a resting pointer chooses nothing.
    if (movementX || movementY) chosenId.value = id;
  };
  const onInput = (text: string) => {
    search.value = text;
    chosenId.value = undefined;
    found.refresh();
  };
  const onKeyDown = async (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) {
      chosenId.value = choices.at((index + step) % choices.length)?.id;
      return;
    }
    // Enter may come before the answer to what was typed.
    if (chosenId.value === undefined) await found.settled;
    const current = groupsNow().flatMap(([, choices]) => choices);
    run(current.find(({ id }) => id === chosenId.value) ?? current[0]);
  };

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape is the key for a click on the backdrop
    <dialog
      ref={dialog}
      class="palette"
      aria-label="Command palette"
      onClose={close}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <div class="palette-field row">
        <Icon of={Search} />
        <input
          class="grow"
          role="combobox"
          aria-label="Find a session, widget or command"
          aria-expanded={choices.length > 0}
          aria-controls="palette-choices"
          aria-activedescendant={chosen && `palette-${index}`}
          placeholder="Session, widget or command"
          autocomplete="off"
          spellcheck={false}
          maxLength={200}
          value={search.value}
          onInput={(event) => onInput(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <IconButton icon={X} label="Close" onClick={close} />
      </div>
      <Problem
        message={
          status.value === "online"
            ? found.error.value
            : "Sessions and widgets cannot be searched while the gateway is away."
        }
      />
      <div
        id="palette-choices"
        role="listbox"
        aria-label="Results"
        aria-busy={isSearching}
        hidden={choices.length === 0}
      >
        {groups.map(([heading, members]) => (
          // biome-ignore lint/a11y/useSemanticElements: a listbox has groups, not fieldsets
          <div key={heading} role="group" aria-label={heading}>
            <p class="menu-heading" aria-hidden="true">
              {heading}
            </p>
            {members.map((choice) => (
              <button
                key={choice.id}
                id={`palette-${choices.indexOf(choice)}`}
                type="button"
                role="option"
                class="row"
                tabIndex={-1}
                aria-selected={choice === chosen}
                onPointerMove={(event) => pointAt(event, choice)}
                onClick={() => run(choice)}
              >
                <Icon of={choice.icon} />
                <span class="grow truncate">{choice.label}</span>
                {choice.detail && <small class="truncate">{choice.detail}</small>}
              </button>
            ))}
          </div>
        ))}
      </div>
      {choices.length === 0 && (
        <p class="palette-nothing muted" role="status">
          {isSearching ? "Searching…" : `Nothing matches “${search.value.trim()}”.`}
        </p>
      )}
      <p class="palette-keys muted wide-only" aria-hidden="true">
        <kbd>↑</kbd> <kbd>↓</kbd> to choose <kbd>Enter</kbd> to open <kbd>Esc</kbd> to close
      </p>
    </dialog>
  );
}
