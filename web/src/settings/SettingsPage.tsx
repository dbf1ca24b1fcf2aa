import { Bot, Globe, KeyRound, LogOut } from "lucide";
import { Toolbar } from "../app/Toolbar";
import { signOut } from "../auth/credential";
import { SourceSettings } from "../sources/SourceSettings";
import { Button } from "../ui/Button";
import { ask } from "../ui/Dialog";
import { Emblem } from "../ui/Icon";
import { lazy } from "../ui/lazy";
import { Problem } from "../ui/Problem";
import { Section } from "../ui/Section";
import { Time } from "../ui/Time";
import { attempt } from "../ui/toast";
import { call, hello, status } from "../wire/connection";
import { useLive } from "../wire/live";
import type { Token } from "../wire/types";

const AgentSettings = lazy(async () => (await import("../setup/AgentSettings")).AgentSettings);

const KINDS = {
  agent: { icon: Bot, describe: () => "An agent's: it can only call tools" },
  browser: { icon: Globe, describe: () => "A signed-in browser" },
  operator: { icon: KeyRound, describe: (token: Token) => token.scopes.join(", ") },
};

export function SettingsPage() {
  const list = useLive(() => call("tokens.list", {}));
  const tokens = list.data.value?.tokens;
  const revoke = ({ name }: Token) =>
    ask(`Revoke “${name}”?`, {
      submit: "Revoke",
      danger: true,
      onSubmit: () => call("tokens.revoke", { name }).then(list.refresh),
      children: <p class="muted">Whatever uses this token is disconnected at once.</p>,
    });
  return (
    <div>
      <Toolbar title="Settings" />
      <div class="page-scroll">
        <div class="page-column">
          <AgentSettings />
          <SourceSettings />
          <Section title="This browser">
            <div class="panel panel-rows">
              <div class="row">
                <p class="grow">
                  Signed in to <strong>{location.host}</strong>
                  {hello.value && <span class="muted"> · Pegboard {hello.value.server.version}</span>}
                </p>
                <Button icon={LogOut} disabled={status.value !== "online"} onClick={() => attempt(signOut())}>
                  Sign out
                </Button>
              </div>
            </div>
          </Section>
          <Section
            title="Tokens"
            about="Each agent, script and browser that can reach this gateway has a token of its own."
          >
            <Problem message={list.error.value} />
            {tokens && (
              <ul class="panel panel-rows">
                {tokens.map((token) => (
                  <li key={token.name} class="row">
                    <Emblem of={KINDS[token.kind].icon} />
                    <div class="grow">
                      <strong>{token.name}</strong>
                      <p class="muted">
                        {KINDS[token.kind].describe(token)} · made <Time at={token.createdAt} />
                      </p>
                    </div>
                    <Button aria-label={`Revoke ${token.name}`} onClick={() => revoke(token)}>
                      Revoke
                    </Button>
                  </li>
                ))}
                <li>
                  <p class="muted">
                    Make one for a script with <code>pegboard token create NAME --scope operator.read</code>
                  </p>
                </li>
              </ul>
            )}
          </Section>
        </div>
      </div>
    </div>
  );
}
