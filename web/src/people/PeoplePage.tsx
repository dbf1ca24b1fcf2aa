import "./people.css";
import { Bot, Globe, Plus, QrCode, ScrollText, UserRound } from "lucide";
import { Page } from "../app/Page";
import { navigate } from "../app/router";
import { Button } from "../ui/Button";
import { askToRemove } from "../ui/Dialog";
import { Emblem } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { Section } from "../ui/Section";
import { Time } from "../ui/Time";
import { attempt } from "../ui/toast";
import { call } from "../wire/connection";
import { every, useLive } from "../wire/live";
import type { Token } from "../wire/types";
import { accessInWords } from "./access";
import { addToken, showSignInLink } from "./dialogs";

/** No event announces that someone has used their link. */
const REREAD_MS = 3000;

const KINDS = [
  {
    kind: "operator",
    icon: UserRound,
    title: "People and scripts",
    about: "Each has a token of their own, which says what they may do.",
    none: "Only you can get in. Make a token to let someone else in.",
  },
  {
    kind: "browser",
    icon: Globe,
    title: "Signed-in browsers",
    about: "Each came in by a sign-in link, and is signed out when its person's token is revoked.",
    none: "No browser has used a sign-in link.",
  },
  {
    kind: "agent",
    icon: Bot,
    title: "Outside agents",
    about: "They call tools in any session, and cannot approve or install anything.",
    none: "None yet. Choose “Connect an agent” in a session.",
  },
] as const;

export function PeoplePage() {
  const list = useLive(
    () => call("tokens.list", {}),
    (refresh) => [every(REREAD_MS, refresh)],
  );
  const { tokens, current } = list.data.value ?? {};
  return (
    <Page
      title="People"
      class="page-column people"
      actions={
        <>
          <Button class="quiet" icon={ScrollText} onClick={() => navigate("/audit")}>
            Audit log
          </Button>
          <Button class="primary" icon={Plus} onClick={() => addToken(list.refresh)}>
            New token
          </Button>
        </>
      }
    >
      <div class="panel panel-rows">
        <div class="row">
          <Emblem of={QrCode} tone="accent" />
          <div class="grow">
            <strong>Your phone, or another browser</strong>
            <p class="muted">A code that works once signs it in as you.</p>
          </div>
          <Button onClick={() => attempt(showSignInLink())}>Show a code</Button>
        </div>
      </div>
      <Pending of={list} />
      {tokens &&
        KINDS.map(({ kind, icon, title, about, none }) => {
          const listed = tokens.filter((token) => token.kind === kind);
          return (
            <Section key={kind} title={title} about={about}>
              <ul class="panel panel-rows">
                {listed.length === 0 && <li class="muted">{none}</li>}
                {listed.map((token) => (
                  <li key={token.name} class="row">
                    <Emblem of={icon} />
                    <Holder token={token} isCurrent={token.name === current} onRevoked={list.refresh} />
                  </li>
                ))}
              </ul>
            </Section>
          );
        })}
    </Page>
  );
}

function Holder({ token, isCurrent, onRevoked }: { token: Token; isCurrent: boolean; onRevoked(): void }) {
  const { name, kind, person, scopes, createdAt } = token;
  const effect = isCurrent ? "This browser is signed out at once." : "Whatever uses it is disconnected at once.";
  const revoke = () =>
    askToRemove("Revoke", name, `${effect} The sessions that it made stay.`, () =>
      call("tokens.revoke", { name }).then(onRevoked),
    );
  return (
    <>
      <div class="grow">
        <p class="row wrap">
          <strong>{person ?? name}</strong>
          {person && <span class="muted">{name}</span>}
          {isCurrent && (
            <span class="badge" data-tone="accent">
              This browser
            </span>
          )}
        </p>
        <p class="muted">
          {kind === "agent" ? "Calls tools" : accessInWords(scopes)} · since <Time at={createdAt} />
        </p>
      </div>
      <div class="row">
        {kind === "operator" && (
          <Button aria-label={`Sign-in link for ${name}`} onClick={() => attempt(showSignInLink(name))}>
            Sign-in link
          </Button>
        )}
        <Button aria-label={`Revoke ${name}`} onClick={revoke}>
          Revoke
        </Button>
      </div>
    </>
  );
}
