import { ArrowLeft, Play, Trash2, Undo2 } from "lucide";
import { Link, navigate } from "../app/router";
import { Button } from "../ui/Button";
import { ask } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { Problem } from "../ui/Problem";
import { Section } from "../ui/Section";
import { Stats } from "../ui/Stats";
import { call, on } from "../wire/connection";
import { every, useLive } from "../wire/live";
import type { PluginDetail as Detail, Plugin } from "../wire/types";
import { Facts, Monogram, milliseconds, PluginBadges, PluginSwitch, setEnabled } from "./controls";
import { PluginLog } from "./PluginLog";
import { Permissions } from "./Review";
import { SettingsForm } from "./SettingsForm";

const STATS_MS = 2000;

export function PluginDetail({ pluginId }: { pluginId: string }) {
  const live = useLive(
    () => call("plugins.show", { pluginId }),
    (refresh) => [on("plugins.changed", refresh), every(STATS_MS, refresh)],
  );
  const detail = live.data.value;
  return (
    <>
      <Link href="/plugins" class="button quiet back">
        <Icon of={ArrowLeft} /> All plugins
      </Link>
      <Pending of={live} />
      {detail && <Sections detail={detail} refresh={live.refresh} />}
    </>
  );
}

function Sections({ detail, refresh }: { detail: Detail; refresh(): unknown }) {
  const { plugin, settings } = detail;
  const { calls, errors, denials, p50Ms, p99Ms } = plugin.stats;
  return (
    <>
      <div class="stack">
        <div class="row plugin-head">
          <Monogram plugin={plugin} />
          <div class="grow">
            <div class="row wrap">
              <h2>{plugin.name}</h2>
              <PluginBadges plugin={plugin} />
            </div>
            <p class="muted">{plugin.description}</p>
          </div>
          {plugin.state === "paused" && (
            <Button icon={Play} onClick={() => setEnabled(plugin, true)}>
              Resume
            </Button>
          )}
          <PluginSwitch plugin={plugin} />
        </div>
        <Problem message={plugin.error} />
      </div>
      <Section title="Since the gateway started">
        <div class="panel panel-rows">
          <Stats
            items={[
              { label: "Calls", value: calls.toLocaleString() },
              { label: "Median time", value: milliseconds(p50Ms) },
              { label: "99th percentile", value: milliseconds(p99Ms) },
              { label: "Errors", value: errors.toLocaleString() },
              { label: "Denials", value: denials.toLocaleString() },
            ]}
          />
        </div>
      </Section>
      {settings.length > 0 && (
        <Section title="Settings">
          <div class="panel panel-rows">
            <SettingsForm pluginId={plugin.id} settings={settings} onSaved={refresh} />
          </div>
        </Section>
      )}
      <Section title="What it may do">
        <div class="panel panel-rows">
          <Permissions of={plugin.permissions} />
        </div>
      </Section>
      {plugin.offers.length > 0 && (
        <Section title="What it offers">
          <ul class="panel panel-rows offers">
            {plugin.offers.map(({ what, name, description }) => (
              <li key={`${what} ${name}`}>
                <span class="badge">{what}</span>
                <code>{name}</code>
                <p class="muted" title={description}>
                  {description}
                </p>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title="Log">
        <PluginLog pluginId={plugin.id} />
      </Section>
      <Section title="Package">
        <div class="panel panel-rows">
          <Facts facts={{ Id: plugin.id, Source: plugin.source, Digest: plugin.digest }} />
          {plugin.origin === "installed" && (
            <div class="row wrap">
              {plugin.previousVersion && (
                <Button icon={Undo2} onClick={() => rollBack(plugin)}>
                  Roll back to {plugin.previousVersion}
                </Button>
              )}
              <Button icon={Trash2} onClick={() => remove(detail)}>
                Remove
              </Button>
            </div>
          )}
        </div>
      </Section>
    </>
  );
}

function rollBack({ id, name, version, previousVersion }: Plugin) {
  ask(`Roll ${name} back to ${previousVersion}?`, {
    submit: "Roll back",
    onSubmit: () => call("plugins.rollback", { pluginId: id }),
    children: <p class="muted">It replaces {version}, with the rights that you accepted for it before.</p>,
  });
}

function remove({ plugin, storedBytes }: Detail) {
  ask(`Remove ${plugin.name}?`, {
    submit: "Remove",
    danger: true,
    onSubmit: async (_, data) => {
      await call("plugins.remove", { pluginId: plugin.id, deleteData: data.has("deleteData") });
      navigate("/plugins", "replaceState");
    },
    children: (
      <>
        <p class="muted">Its widgets stay on their boards, and work again if you install it again.</p>
        <label class="row">
          <input type="checkbox" name="deleteData" />
          Also delete its settings and {storedBytes.toLocaleString()} bytes of data, for good
        </label>
      </>
    ),
  });
}
