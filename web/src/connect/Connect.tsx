import "./connect.css";
import { useSignal } from "@preact/signals";
import { MessageCircle, X } from "lucide";
import { fullUrl } from "../app/base";
import { CHAT, isVisible } from "../layout/arrangement";
import { openView, taskOf } from "../layout/task";
import { Button, IconButton, Segmented } from "../ui/Button";
import { Copyable } from "../ui/CopyButton";
import { showDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { useLive } from "../wire/live";
import { CLIENTS, type ClientName } from "./clients";
import { agentToken } from "./token";

const TITLE = "Connect an agent";

export function showConnectDialog(sessionKey: string) {
  showDialog(TITLE, () => <Connect sessionKey={sessionKey} />);
}

export function ConnectCard({ sessionKey, onDismiss }: { sessionKey: string; onDismiss?(): void }) {
  const layout = taskOf(sessionKey).layout.value;
  return (
    <section class="panel connect-card stack" aria-label={TITLE}>
      <h2>{TITLE}</h2>
      <Connect sessionKey={sessionKey} />
      {layout && !isVisible(layout, CHAT) && (
        <div class="row wrap">
          <p class="grow">Or talk to a model right here.</p>
          <Button icon={MessageCircle} onClick={() => openView(sessionKey, CHAT)}>
            Set up the chat
          </Button>
        </div>
      )}
      {onDismiss && <IconButton icon={X} label="Hide this panel" onClick={onDismiss} />}
    </section>
  );
}

function Connect({ sessionKey }: { sessionKey: string }) {
  const client = useSignal<ClientName>("Claude Code");
  const token = useLive(agentToken);
  const recipe = CLIENTS[client.value];
  const url = `${fullUrl("/mcp")}?session=${encodeURIComponent(sessionKey).replaceAll("%3A", ":")}`;
  const line = token.data.value && recipe.line(url, token.data.value);
  return (
    <div class="connect stack">
      <Segmented
        options={Object.keys(CLIENTS) as ClientName[]}
        value={client.value}
        onChange={(name) => (client.value = name)}
      />
      <Copyable text={line} />
      <Problem message={token.error.value} />
      <p class="muted">
        {recipe.instruction} The token cannot approve or install anything, and the People page revokes it.
      </p>
    </div>
  );
}
