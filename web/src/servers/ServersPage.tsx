import "./servers.css";
import { Cable, Play, Plus, RotateCw, Trash2 } from "lucide";
import { Page } from "../app/Page";
import { Link } from "../app/router";
import { Log } from "../plugins/PluginLog";
import { Button, IconButton } from "../ui/Button";
import { ask, askToRemove } from "../ui/Dialog";
import { ExpandableRow } from "../ui/ExpandableRow";
import { Field } from "../ui/Form";
import type { Tone } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { EmptyList } from "../ui/Placeholder";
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
    <Page
      title="MCP servers"
      actions={
        <Button class="primary" icon={Plus} onClick={showAddDialog}>
          Add servers
        </Button>
      }
    >
      <Section title="Servers" about="Agents get their tools, and their apps show in the chat and on dashboards.">
        <Pending of={list} />
        {servers && !inUse && (
          <p class="problem" data-tone="warn" role="status">
            No enabled plugin uses MCP servers, so none of them runs. <Link href="/plugins">Open Plugins</Link>
          </p>
        )}
        {servers?.length === 0 && (
          <EmptyList
            icon={Cable}
            title="No MCP servers yet"
            text="Add one by pasting the mcpServers JSON from its README, or from another client."
          />
        )}
        {servers && servers.length > 0 && (
          <ul class="panel panel-rows">
            {servers.map((server) => (
              <Row key={server.name} server={server} canRun={inUse} />
            ))}
          </ul>
        )}
      </Section>
    </Page>
  );
}

function Row({ server, canRun }: { server: McpServer; canRun: boolean }) {
  const { name, state, restarts, problem, secrets } = server;
  const [label, tone] = STATES[state];
  const remove = () =>
    askToRemove(
      "Remove",
      name,
      "Agents lose its tools, and its secrets are forgotten. Its pinned apps stay, without a server.",
      () => call("mcp.servers.remove", { name }),
    );
  const badges = (
    <>
      <span class="badge" data-tone={tone}>
        {label}
      </span>
      {server.inConfig && <span class="badge">config.toml</span>}
    </>
  );
  const facts = (
    <>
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
    </>
  );
  const controls = (
    <>
      <IconButton
        icon={state === "idle" ? Play : RotateCw}
        label={`${state === "idle" ? "Start" : "Restart"} ${name}`}
        disabled={!canRun}
        onClick={() => attempt(call("mcp.servers.restart", { name }))}
      />
      {!server.inConfig && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />}
    </>
  );
  return (
    <ExpandableRow name={name} badges={badges} facts={facts} controls={controls}>
      <Log read={async () => (await call("mcp.servers.logs", { name })).lines} />
    </ExpandableRow>
  );
}
