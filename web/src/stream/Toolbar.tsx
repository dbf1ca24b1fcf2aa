import { useSignal } from "@preact/signals";
import { ArrowLeft, ArrowRight, Keyboard, RotateCw, Settings2, ShieldCheck, UserRound, X } from "lucide";
import { Button, IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import type { StreamPage, StreamState } from "../wire/types";
import { showAllowedOrigins } from "./origins";
import type { Stream } from "./stream";

/** What was typed, as an address. A name with a port, or with no dot, is a local server's. */
function addressOf(typed: string) {
  const text = typed.trim();
  if (/^[a-z][a-z\d+.-]*:(?!\d)/i.test(text)) return text;
  const [host = ""] = text.split(/[/?#]/);
  return `${/:\d+$|^[\d.]+$|^[^.]+$/.test(host) ? "http" : "https"}://${text}`;
}

interface Props {
  stream: Stream;
  state: StreamState;
  page: StreamPage;
  onKeyboard(): void;
}

export function Toolbar({ stream: { send }, state, page, onKeyboard }: Props) {
  const { mayAct, mayAllow, label } = state;
  const buttons = mayAct ? state.buttons : [];
  const draft = useSignal<string>();
  const revert = () => (draft.value = undefined);
  const go = (event: SubmitEvent) => {
    event.preventDefault();
    if (draft.value?.trim()) send({ type: "navigate", url: addressOf(draft.value) });
    revert();
  };
  return (
    <div class="stream-bar" data-loading={page.loading}>
      {mayAct && (
        <>
          <IconButton icon={ArrowLeft} label="Back" disabled={!page.canGoBack} onClick={() => send({ type: "back" })} />
          <IconButton
            class="stream-wide"
            icon={ArrowRight}
            label="Forward"
            disabled={!page.canGoForward}
            onClick={() => send({ type: "forward" })}
          />
          <IconButton
            icon={page.loading ? X : RotateCw}
            label={page.loading ? "Stop loading" : "Reload the page"}
            onClick={() => send({ type: page.loading ? "stop-loading" : "reload" })}
          />
        </>
      )}
      <form class="stream-address" onSubmit={go}>
        <input
          aria-label="Address"
          title={page.title}
          placeholder="Enter an address"
          inputMode="url"
          autocapitalize="off"
          autocomplete="off"
          spellcheck={false}
          readOnly={!mayAct}
          value={draft.value ?? (page.url === "about:blank" ? "" : page.url)}
          onFocus={(event) => event.currentTarget.select()}
          onInput={(event) => (draft.value = event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Escape" && revert()}
          onBlur={revert}
        />
        {!mayAct && <span class="badge">View only</span>}
        {label && <span class="badge stream-wide">{label}</span>}
      </form>
      {mayAct && page.isPopup && <Button onClick={() => send({ type: "close-popup" })}>Close pop-up</Button>}
      {mayAct && <IconButton class="stream-touch" icon={Keyboard} label="Show the keyboard" onClick={onKeyboard} />}
      {buttons.map(({ id, label }) => (
        <Button key={id} class="quiet stream-wide" onClick={() => send({ type: "button", id })}>
          {label}
        </Button>
      ))}
      {mayAct && (
        <Menu label="Browser options" icon={Settings2}>
          {label && <MenuItem icon={UserRound}>{label}</MenuItem>}
          <MenuItem icon={ArrowRight} onSelect={page.canGoForward ? () => send({ type: "forward" }) : undefined}>
            Forward
          </MenuItem>
          {buttons.map(({ id, label }) => (
            <MenuItem key={id} icon={[]} onSelect={() => send({ type: "button", id })}>
              {label}
            </MenuItem>
          ))}
          {mayAllow && (
            <MenuItem icon={ShieldCheck} onSelect={showAllowedOrigins}>
              Allowed private addresses…
            </MenuItem>
          )}
        </Menu>
      )}
    </div>
  );
}
