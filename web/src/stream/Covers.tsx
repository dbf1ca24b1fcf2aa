// What lies over a stream's picture: the page's dialog, why it did not load, and what it was refused.
import { useSignal } from "@preact/signals";
import { CloudOff, Info, ShieldAlert, X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Placeholder } from "../ui/Placeholder";
import type { PageDialog, StreamPage, StreamState } from "../wire/types";
import { AllowButton } from "./origins";
import type { Stream } from "./stream";

interface Props {
  stream: Stream;
  state: StreamState;
  page: StreamPage;
}

export function Failure({ stream, state, page }: Props) {
  const [origin] = page.blocked;
  const advice = state.mayAllow
    ? "If you allow it, every page and agent in the gateway’s browser can reach it, until you revoke that."
    : "Ask an administrator to allow it.";
  return (
    <div class="stream-cover" role="alert">
      {origin ? (
        <Placeholder
          icon={ShieldAlert}
          tone="warn"
          title="This address is private"
          text={`${origin} is on the gateway’s machine or its network. ${advice}`}
        >
          {state.mayAllow && <AllowButton stream={stream} origin={origin} />}
        </Placeholder>
      ) : (
        <Placeholder icon={CloudOff} title="The page did not load" text={page.failure}>
          {state.mayAct && <Button onClick={() => stream.send({ type: "reload" })}>Try again</Button>}
        </Placeholder>
      )}
    </div>
  );
}

export function Banner({
  text,
  onDismiss,
  children,
}: {
  text: string;
  onDismiss(): void;
  children?: ComponentChildren;
}) {
  return (
    <div class="stream-banner row" role="status">
      <Icon of={Info} />
      <div class="grow row wrap">
        <p class="grow">{text}</p>
        {children}
      </div>
      <IconButton icon={X} label="Dismiss" onClick={onDismiss} />
    </div>
  );
}

export function Blocked({ stream, state, page }: Props) {
  const dismissed = useSignal<string[]>([]);
  const origin = page.blocked.find((origin) => !dismissed.value.includes(origin));
  if (!origin) return null;
  const text = `The page asked for ${origin}, a private address, which was blocked.`;
  return (
    <Banner text={text} onDismiss={() => (dismissed.value = [...dismissed.value, origin])}>
      {state.mayAllow && <AllowButton stream={stream} origin={origin} />}
    </Banner>
  );
}

export function Question({ stream, state, page, dialog }: Props & { dialog: PageDialog }) {
  const form = useRef<HTMLFormElement>(null);
  // It takes the keyboard only from its own stream, since the page may have opened it unasked.
  useLayoutEffect(() => {
    const before = document.activeElement as HTMLElement | null;
    if (!form.current?.closest(".stream")?.contains(before)) return;
    form.current.querySelector<HTMLElement>("input, [type=submit]")?.focus();
    return () => before?.focus();
  }, []);
  const answer = (accept: boolean) =>
    stream.send({ type: "answer", accept, text: form.current?.querySelector("input")?.value });
  const leaves = dialog.type === "beforeunload";
  const title = leaves ? "Leave this page?" : `${URL.canParse(page.url) ? new URL(page.url).host : ""} says`;
  return (
    <div class="stream-cover" role="alertdialog" aria-label={title} data-dimmed>
      <form
        ref={form}
        class="stream-dialog stack"
        onKeyDown={(event) => event.key === "Escape" && answer(false)}
        onSubmit={(event) => {
          event.preventDefault();
          answer(true);
        }}
      >
        <h3 class="truncate">{title}</h3>
        <p>{leaves ? "Changes that you made may not be saved." : dialog.message}</p>
        {state.mayAct && dialog.type === "prompt" && (
          <div class="field">
            <input aria-label="Your answer" autocomplete="off" defaultValue={dialog.defaultPrompt} />
          </div>
        )}
        {state.mayAct && (
          <div class="row form-buttons">
            {dialog.type !== "alert" && <Button onClick={() => answer(false)}>Cancel</Button>}
            <Button type="submit" class="primary">
              {leaves ? "Leave" : "OK"}
            </Button>
          </div>
        )}
      </form>
    </div>
  );
}
