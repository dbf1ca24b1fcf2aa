import { Switch } from "../ui/Button";
import { ask } from "../ui/Dialog";
import type { Tone } from "../ui/Icon";
import { attempt } from "../ui/toast";
import { counted } from "../ui/words";
import { call } from "../wire/connection";
import type { Plugin, PluginState } from "../wire/types";

const STATES: Record<PluginState, [label: string, tone?: Tone]> = {
  enabled: ["Running", "ok"],
  disabled: ["Off"],
  "needs-setup": ["Needs setup", "warn"],
  paused: ["Paused", "warn"],
  error: ["Failed", "danger"],
};

export const setEnabled = ({ id }: Plugin, enabled: boolean) =>
  attempt(call("plugins.setEnabled", { pluginId: id, enabled }));

async function switchOff({ id: pluginId, name }: Plugin) {
  const onSubmit = () => call("plugins.setEnabled", { pluginId, enabled: false });
  const { widgets, boards } = await call("plugins.impact", { pluginId });
  if (widgets === 0) return onSubmit();
  return ask(`Switch off ${name}?`, {
    submit: "Switch off",
    onSubmit,
    children: (
      <p class="muted">
        This affects <strong>{counted(widgets, "widget")}</strong> on {counted(boards, "board")}. Nothing is deleted,
        and all works again when you switch it back on.
      </p>
    ),
  });
}

export const milliseconds = (ms: number | undefined) =>
  ms === undefined ? "–" : `${ms.toLocaleString([], { maximumSignificantDigits: ms < 100 ? 2 : 5 })} ms`;

export function PluginSwitch({ plugin }: { plugin: Plugin }) {
  return (
    <Switch
      label={plugin.name}
      checked={plugin.enabled}
      onToggle={() => (plugin.enabled ? attempt(switchOff(plugin)) : setEnabled(plugin, true))}
    />
  );
}

export function PluginBadges({ plugin }: { plugin: Plugin }) {
  const [label, tone] = STATES[plugin.state];
  return (
    <>
      <span class="muted">{plugin.version}</span>
      <span class="badge" data-tone={tone}>
        {label}
      </span>
      {plugin.origin === "bundled" && <span class="badge">Bundled</span>}
    </>
  );
}

export function Monogram({ plugin }: { plugin: Plugin }) {
  return (
    <span class="emblem monogram" data-tone={plugin.state === "enabled" ? "accent" : undefined} aria-hidden="true">
      {[...plugin.name][0]}
    </span>
  );
}

export function Facts({ facts }: { facts: Record<string, string | undefined> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([term, value]) =>
          value && (
            <>
              <dt class="muted">{term}</dt>
              <dd>
                <code>{value}</code>
              </dd>
            </>
          ),
      )}
    </dl>
  );
}
