import { signal } from "@preact/signals";
import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./Button";
import { Field, Form, type FormProps } from "./Form";

interface Request {
  title: string;
  content(close: () => void): ComponentChildren;
  onClosed(): void;
}

const requests = signal<Request[]>([]);

/** Shows a modal dialog, after any that is already open. Resolves when it closes. */
export function showDialog(title: string, content: Request["content"]) {
  return new Promise<void>((onClosed) => {
    requests.value = [...requests.value, { title, content, onClosed }];
  });
}

/** A dialog that stays until `onSubmit` succeeds or the person cancels. */
export function ask(title: string, { onSubmit, ...form }: FormProps) {
  return showDialog(title, (close) => (
    <Form
      {...form}
      onCancel={close}
      onSubmit={async (text, data) => {
        await onSubmit(text, data);
        close();
      }}
    />
  ));
}

/** Asks before something that cannot be taken back. The title is the verb and the name. */
export function askToRemove(verb: string, name: string, consequence: string, remove: () => unknown) {
  const children = <p class="muted">{consequence}</p>;
  return ask(`${verb} “${name}”?`, { submit: verb, danger: true, onSubmit: remove, children });
}

export function askName(title: string, submit: string, current: string, save: (name: string) => unknown) {
  return ask(title, {
    submit,
    onSubmit: (text) => save(text("name")),
    children: (
      <Field label="Name">
        <input name="name" defaultValue={current} maxLength={80} autocomplete="off" required />
      </Field>
    ),
  });
}

export function Dialogs() {
  const [request] = requests.value;
  return request ? <Dialog key={request} {...request} /> : null;
}

function Dialog({ title, content, onClosed }: Request) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLInputElement>("input[name=name]")?.select();
  }, []);
  const close = () => dialog.current?.close();
  const finish = () => {
    requests.value = requests.value.slice(1);
    onClosed();
  };
  return (
    <dialog ref={dialog} aria-label={title} onClose={finish}>
      <div class="stack">
        <h2>{title}</h2>
        {content(close)}
      </div>
      <IconButton icon={X} label="Close" onClick={close} />
    </dialog>
  );
}
