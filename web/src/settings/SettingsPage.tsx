import { LogOut } from "lucide";
import { Page } from "../app/Page";
import { signOut } from "../auth/credential";
import { accessInWords } from "../people/access";
import { SourceSettings } from "../sources/SourceSettings";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { Section } from "../ui/Section";
import { attempt } from "../ui/toast";
import { hello, status } from "../wire/connection";
import { isAdmin } from "../wire/rights";

const AgentSettings = lazy(async () => (await import("../setup/AgentSettings")).AgentSettings);

export function SettingsPage() {
  return (
    <Page title="Settings">
      {isAdmin.value && <AgentSettings />}
      {isAdmin.value && <SourceSettings />}
      <Section title="This browser">
        <div class="panel panel-rows">
          <div class="row">
            <div class="grow">
              <p>
                Signed in to <strong>{location.host}</strong>
              </p>
              {hello.value && (
                <p class="muted">
                  {accessInWords(hello.value.auth.scopes)} · Pegboard {hello.value.server.version}
                </p>
              )}
            </div>
            <Button icon={LogOut} disabled={status.value !== "online"} onClick={() => attempt(signOut())}>
              Sign out
            </Button>
          </div>
        </div>
      </Section>
    </Page>
  );
}
