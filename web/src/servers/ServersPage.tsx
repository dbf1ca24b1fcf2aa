import "./servers.css";
import { useSignal } from "@preact/signals";
import { Cable, ChevronRight, Play, Plus, RotateCw, Trash2 } from "lucide";
import { Link } from "../app/router";
import { Toolbar } from "../app/Toolbar";
import { Placeholder } from "../board/Placeholder";
import { Log } from "../plugins/PluginLog";
import { Button, IconButton } from "../ui/Button";
import { ask } from "../ui/Dialog";
import { Field } from "../ui/Form";
import { Icon, type Tone } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { Section } from "../ui/Section";
import { attempt } from "../ui/toast";
import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import type { McpServer, McpState } from "../wire/types";

const EXAMPLE = `{
  "mcpServers": {
    "budget": {
      "command": "npx",
      "args": ["-y", "@modelcontextprotocol/server-budget-allocator", "--stdio"]
    }
  }
}`;

const STATES: Record<McpState, [label: string, tone?: Tone]> = {
  idle: ["Starts when used"],
  starting: ["Starting", "accent"],
  ready: ["Running", "ok"],
  restarting: ["Restarting", "warn"],
  failed: ["Failed", "danger"],
};

function showAddDialog() {
  ask("Add MCP servers", {
    submit: "Add",
    onSubmit: (text) => call("mcp.servers.add", { json: text("json") }),
    children: (
      <Field
        label="Paste their JSON"
        hint="A command runs on the gateway's machine, as its user. Values in env and headers are never shown again. A server replaces one of the same name."
      >
        <textarea class="servers-json" name="json" rows={10} placeholder={EXAMPLE} spellcheck={false} required />
      </Field>
    ),
  });
}

export function ServersPage() {
  const list = useLive(
    () => call("mcp.servers.list", {}),
    (refresh) => [on("mcp.servers.changed", refresh), on("plugins.changed", refresh)],
  );
  const { servers, inUse = false } = list.data.value ?? {};
  return (
    <div>
      <Toolbar title="MCP servers">
        <span class="grow" />
        <Button class="primary" icon={Plus} onClick={showAddDialog}>
          Add servers
        </Button>
      </Toolbar>
      <div class="page-scroll">
        <div class="page-column">
          <Section title="Servers" about="Agents get their tools, and their apps show in the chat and on dashboards.">
            <Problem message={list.error.value} />
            {servers && !inUse && (
              <p class="problem" data-tone="warn" role="status">
                No enabled plugin uses MCP servers, so none of them runs. <Link href="/plugins">Open Plugins</Link>
              </p>
            )}
            {servers?.length === 0 && (
              <div class="panel page-empty">
                <Placeholder
                  icon={Cable}
                  tone="accent"
                  title="No MCP servers yet"
                  text="Add one by pasting the mcpServers JSON from its README, or from another client."
                />
              </div>
            )}
            {servers && servers.length > 0 && (
              <ul class="panel panel-rows">
                {servers.map((server) => (
                  <Row key={server.name} server={server} canRun={inUse} />
                ))}
              </ul>
            )}
          </Section>
        </div>
      </div>
    </div>
  );
}

function Row({ server, canRun }: { server: McpServer; canRun: boolean }) {
  const { name, state, restarts, problem, secrets } = server;
  const [label, tone] = STATES[state];
  const isOpen = useSignal(false);
  const remove = () =>
    ask(`Remove “${name}”?`, {
      submit: "Remove",
      danger: true,
      onSubmit: () => call("mcp.servers.remove", { name }),
      children: (
        <p class="muted">
          Agents lose its tools, and its secrets are forgotten. Its pinned apps stay, without a server.
        </p>
      ),
    });
  return (
    <li class="server" aria-label={name}>
      <div class="row">
        <button
          type="button"
          class="grow server-head"
          aria-expanded={isOpen.value}
          onClick={() => (isOpen.value = !isOpen.value)}
        >
          <Icon of={ChevronRight} />
          <span class="row wrap">
            <strong>{name}</strong>
            <span class="badge" data-tone={tone}>
              {label}
            </span>
            {server.inConfig && <span class="badge">config.toml</span>}
          </span>
          <code class="muted">{server.target}</code>
          {secrets.length > 0 && (
            <small class="muted">
              {server.isRemote ? "Headers" : "Variables"}: {secrets.join(", ")}
            </small>
          )}
          {problem && (
            <small class="server-problem" data-state={state}>
              {problem} {state === "ready" && `It has been replaced${restarts > 1 ? ` ${restarts} times` : ""}.`}
            </small>
          )}
        </button>
        <IconButton
          icon={state === "idle" ? Play : RotateCw}
          label={`${state === "idle" ? "Start" : "Restart"} ${name}`}
          disabled={!canRun}
          onClick={() => attempt(call("mcp.servers.restart", { name }))}
        />
        {!server.inConfig && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />}
      </div>
      {isOpen.value && <Log read={async () => (await call("mcp.servers.logs", { name })).lines} />}
    </li>
  );
}
