import "./plugins.css";
import { Plus } from "lucide";
import { Page } from "../app/Page";
import { Link, type PageRoute, pluginPath } from "../app/router";
import { Button } from "../ui/Button";
import { Pending } from "../ui/Pending";
import { Problem } from "../ui/Problem";
import { Section } from "../ui/Section";
import { counted } from "../ui/words";
import { call, on } from "../wire/connection";
import { every, useLive } from "../wire/live";
import type { Plugin } from "../wire/types";
import { Monogram, milliseconds, PluginBadges, PluginSwitch } from "./controls";
import { showInstallDialog } from "./Install";
import { PluginDetail } from "./PluginDetail";

const STATS_MS = 3000;

export function PluginsPage({ selected }: PageRoute) {
  return (
    <Page
      title="Plugins"
      place={selected}
      actions={
        <Button class="primary" icon={Plus} onClick={showInstallDialog}>
          Install a plugin
        </Button>
      }
    >
      {selected ? <PluginDetail key={selected} pluginId={selected} /> : <PluginList />}
    </Page>
  );
}

function PluginList() {
  const list = useLive(
    () => call("plugins.list", {}),
    (refresh) => [on("plugins.changed", refresh), every(STATS_MS, refresh)],
  );
  const { plugins, diagnostics } = list.data.value ?? {};
  return (
    <Section
      title="Installed"
      about="Each plugin runs in a sandbox, with only the rights that you accepted. Switching one off keeps its widgets and data."
    >
      <Pending of={list} />
      <Problem message={diagnostics?.join("\n")} />
      {plugins && (
        <ul class="panel panel-rows">
          {plugins.map((plugin) => (
            <Row key={plugin.id} plugin={plugin} />
          ))}
          {plugins.length === 0 && <li class="muted">No plugin is installed.</li>}
        </ul>
      )}
    </Section>
  );
}

function Row({ plugin }: { plugin: Plugin }) {
  const { calls, errors, denials, p50Ms } = plugin.stats;
  const figures = [
    counted(calls, "call"),
    `median ${milliseconds(p50Ms)}`,
    errors > 0 && counted(errors, "error"),
    denials > 0 && counted(denials, "denial"),
  ];
  return (
    <li class="row plugin-row">
      <Monogram plugin={plugin} />
      <div class="grow">
        <div class="row wrap">
          <Link href={pluginPath(plugin.id)}>{plugin.name}</Link>
          <PluginBadges plugin={plugin} />
        </div>
        <p class="muted">{plugin.error ?? plugin.description}</p>
        {calls > 0 && <small class="muted">{figures.filter(Boolean).join(" · ")}</small>}
      </div>
      <PluginSwitch plugin={plugin} />
    </li>
  );
}
