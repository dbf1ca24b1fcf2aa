import "./devices.css";
import { MonitorSmartphone, PanelTop, Trash2 } from "lucide";
import { Toolbar } from "../app/Toolbar";
import { Placeholder } from "../board/Placeholder";
import { waiting } from "../inbox/store";
import { IconButton } from "../ui/Button";
import { ask } from "../ui/Dialog";
import { Emblem } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { Section } from "../ui/Section";
import { Time } from "../ui/Time";
import { call, on } from "../wire/connection";
import { every, useLive } from "../wire/live";
import type { PairedDevice } from "../wire/types";
import { Connected, NodeCard } from "./NodeCard";
import { DeviceRequest } from "./Requests";

const RECHECK_MS = 15_000;

export function DevicesPage() {
  const changes = (refresh: () => void) => [on("node.changed", refresh), on("inbox.changed", refresh)];
  const nodeList = useLive(() => call("node.list", {}), changes);
  // No event says that an operator's device has come or gone.
  const deviceList = useLive(
    () => call("device.pair.list", {}),
    (refresh) => [...changes(refresh), every(RECHECK_MS, refresh)],
  );
  const nodes = nodeList.data.value?.nodes;
  // A node that has been paired is listed here until it first connects.
  const others = deviceList.data.value?.paired.filter(
    ({ deviceId, roles }) => roles.includes("operator") || nodes?.every((node) => node.nodeId !== deviceId),
  );
  const requests = waiting.value.filter(({ matter }) => matter.type === "pairing" || matter.type === "node");
  return (
    <div>
      <Toolbar title="Devices" />
      <div class="page-scroll">
        <div class="page-column">
          {requests.length > 0 && (
            <Section title="Waiting for you">
              {requests.map((item) => (
                <DeviceRequest key={item.id} item={item} />
              ))}
            </Section>
          )}
          <Section
            title="Nodes"
            about="A command reaches a node only if the device is paired, you have approved the command, and the gateway's policy allows it."
          >
            <Problem message={nodeList.error.value} />
            {nodes?.length === 0 && (
              <div class="panel page-empty">
                <Placeholder
                  icon={PanelTop}
                  tone="accent"
                  title="No nodes yet"
                  text="Start pegboard-panel on a computer, and agents can show widgets on its desktop. It asks for your approval here."
                />
              </div>
            )}
            {nodes?.map((node) => (
              <NodeCard key={node.nodeId} node={node} />
            ))}
          </Section>
          <Section title="Other devices" about="Apps that sign in with a key of their own.">
            <Problem message={deviceList.error.value} />
            {others?.length === 0 && <p class="muted">None is paired.</p>}
            {others && others.length > 0 && (
              <ul class="panel panel-rows">
                {others.map((device) => (
                  <DeviceRow key={device.deviceId} device={device} />
                ))}
              </ul>
            )}
          </Section>
        </div>
      </div>
    </div>
  );
}

function DeviceRow({ device }: { device: PairedDevice }) {
  const { deviceId, platform, scopes, approvedAtMs } = device;
  const name = device.displayName ?? deviceId.slice(0, 12);
  const rights = scopes.map((scope) => scope.replace("operator.", "")).join(", ");
  const remove = () =>
    ask(`Remove “${name}”?`, {
      submit: "Remove",
      danger: true,
      onSubmit: () => call("device.pair.remove", { deviceId }),
      children: <p class="muted">It is signed out at once, and has to be paired again.</p>,
    });
  return (
    <li class="row" aria-label={name}>
      <Emblem of={MonitorSmartphone} />
      <div class="grow device-name">
        <p class="row wrap">
          <strong>{name}</strong>
          <Connected is={device.connected} />
        </p>
        <small class="muted">
          {platform} · {rights || device.roles.join(", ")} · paired <Time at={approvedAtMs} />
        </small>
      </div>
      <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />
    </li>
  );
}
