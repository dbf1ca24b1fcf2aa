import "./connect.css";
import { useSignal } from "@preact/signals";
import { Check, Copy, X } from "lucide";
import { fullUrl } from "../app/base";
import { Button, IconButton, Segmented } from "../ui/Button";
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
  return (
    <section class="panel connect-card stack" aria-label={TITLE}>
      <h2>{TITLE}</h2>
      <Connect sessionKey={sessionKey} />
      {onDismiss && <IconButton icon={X} label="Hide this panel" onClick={onDismiss} />}
    </section>
  );
}

function Connect({ sessionKey }: { sessionKey: string }) {
  const client = useSignal<ClientName>("Claude Code");
  const copied = useSignal<string>();
  const problem = useSignal<string>();
  const token = useLive(agentToken);
  const recipe = CLIENTS[client.value];
  const url = `${fullUrl("/mcp")}?session=${encodeURIComponent(sessionKey).replaceAll("%3A", ":")}`;
  const line = token.data.value && recipe.line(url, token.data.value);

  const copy = async (text: string) => {
    try {
      await navigator.clipboard.writeText(text);
      copied.value = text;
    } catch {
      problem.value = "The browser refused to copy. Click the line to select it, and copy it yourself.";
    }
  };
  const done = line !== undefined && copied.value === line;
  return (
    <div class="connect stack">
      <Segmented
        options={Object.keys(CLIENTS) as ClientName[]}
        value={client.value}
        onChange={(name) => (client.value = name)}
      />
      <div class="connect-line">
        <code class="grow">{line}</code>
        <Button icon={done ? Check : Copy} disabled={!line} onClick={() => line && copy(line)}>
          {done ? "Copied" : "Copy"}
        </Button>
      </div>
      <Problem message={token.error.value ?? problem.value} />
      <p class="muted">
        {recipe.instruction} The token cannot approve or install anything, and the People page revokes it.
      </p>
    </div>
  );
}
