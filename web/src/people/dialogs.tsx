// Making a token, and handing someone a way in.
import { useSignal } from "@preact/signals";
import { fullUrl } from "../app/base";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/CopyButton";
import { showDialog } from "../ui/Dialog";
import { Field, Form } from "../ui/Form";
import { Time } from "../ui/Time";
import { call } from "../wire/connection";
import type { NewToken, Scope } from "../wire/types";
import { type Access, EXTRAS, LEVELS } from "./access";

export function addToken(onMade: () => void) {
  return showDialog("New token", (close) => <NewTokenForm close={close} onMade={onMade} />);
}

function NewTokenForm({ close, onMade }: { close(): void; onMade(): void }) {
  const made = useSignal<NewToken>();
  const create = async (text: (name: string) => string, data: FormData) => {
    made.value = await call("tokens.create", {
      name: text("name"),
      scopes: [...data.getAll("radio"), ...data.getAll("checkbox")] as Scope[],
    });
    onMade();
  };
  if (made.value) {
    return (
      <>
        <p class="muted">
          This is the only time that the token of {made.value.name} is shown. A script sends it as a bearer token. For a
          person, a sign-in link is easier, and you can make one at any time.
        </p>
        <Copyable label="Copy the token" text={made.value.token} />
        <Done close={close} />
      </>
    );
  }
  return (
    <Form submit="Create" onSubmit={create} onCancel={close}>
      <Field label="Name" hint="Letters, digits, dots and dashes. A name that was used before gets its sessions back.">
        <input name="name" maxLength={64} autocomplete="off" autocapitalize="none" required />
      </Field>
      <Choices legend="Access" type="radio" of={LEVELS} />
      <Choices legend="Also" type="checkbox" of={EXTRAS} />
    </Form>
  );
}

function Choices({ legend, type, of }: { legend: string; type: "radio" | "checkbox"; of: Access[] }) {
  return (
    <fieldset class="access-choices">
      <legend>{legend}</legend>
      {of.map(({ scope, name, detail }, index) => (
        <label key={scope}>
          <input type={type} name={type} value={scope} defaultChecked={type === "radio" && index === 0} />
          <strong>{name}</strong>
          <span class="muted">{detail}</span>
        </label>
      ))}
    </fieldset>
  );
}

/** Without a token's name, the link signs in as whoever asks. */
export async function showSignInLink(token?: string) {
  const { link = "", qr, expiresAt } = await call("auth.link.create", { token, url: fullUrl("/") });
  await showDialog(token ? `Sign-in link for ${token}` : "Sign in another device", (close) => (
    <>
      {qr ? (
        <img class="qr" src={`data:image/svg+xml,${encodeURIComponent(qr)}`} alt="The link as a QR code" />
      ) : (
        <p class="problem" data-tone="warn">
          This link works only on this machine, so there is no QR code. For a phone, open this page at the gateway's
          HTTPS address, or set <code>behind_proxy</code> to your proxy's.
        </p>
      )}
      <Copyable label="Copy the link" text={link} />
      <p class="muted">
        It signs one browser in as {token ?? "you"}, until <Time at={expiresAt} />.
      </p>
      <Done close={close} />
    </>
  ));
}

function Done({ close }: { close(): void }) {
  return (
    <div class="row form-buttons">
      <Button class="primary" onClick={close}>
        Done
      </Button>
    </div>
  );
}
