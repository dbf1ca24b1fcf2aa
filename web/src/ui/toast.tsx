import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck, X } from "lucide";
import { Button, IconButton } from "./Button";
import { Icon } from "./Icon";

interface Toast {
  message: string;
  failed: boolean;
  action?: { label: string; run(): void };
}

const SHOWN_MS = 6000;
const MOST_SHOWN = 3;
const toasts = signal<Toast[]>([]);

function dismiss(gone: Toast) {
  toasts.value = toasts.value.filter((other) => other !== gone);
}

function expire(shown: Toast) {
  if (shown.action && document.querySelector(".toast:hover, .toast:focus-within")) setTimeout(expire, SHOWN_MS, shown);
  else dismiss(shown);
}

/** A toast with an action replaces the last such, and stays while it has the pointer or the focus. */
export function toast(message: string, failed = false, action?: Toast["action"]) {
  const added = { message, failed, action };
  toasts.value = [...toasts.value.filter((other) => !(action && other.action)), added].slice(-MOST_SHOWN);
  setTimeout(expire, failed ? 2 * SHOWN_MS : SHOWN_MS, added);
}

/** For work that has no form of its own to show a failure in. */
export async function attempt(work: Promise<unknown>) {
  await work.catch((error: Error) => toast(error.message, true));
}

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {toasts.value.map((shown) => (
        <div key={shown} class="toast row" role={shown.failed ? "alert" : "status"}>
          <Icon of={shown.failed ? CircleAlert : CircleCheck} />
          <p class="grow">{shown.message}</p>
          {shown.action && (
            <Button
              onClick={() => {
                dismiss(shown);
                shown.action?.run();
              }}
            >
              {shown.action.label}
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}
