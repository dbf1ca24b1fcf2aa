import "./devices.css";
import { MonitorSmartphone, PanelTop, Trash2 } from "lucide";
import { Page } from "../app/Page";
import { waiting } from "../inbox/store";
import { accessInWords } from "../people/access";
import { IconButton } from "../ui/Button";
import { askToRemove } from "../ui/Dialog";
import { Emblem } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { EmptyList } from "../ui/Placeholder";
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
    <Page title="Devices">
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
        <Pending of={nodeList} />
        {nodes?.length === 0 && (
          <EmptyList
            icon={PanelTop}
            title="No nodes yet"
            text="Start pegboard-panel on a computer, and agents can show widgets on its desktop. It asks for your approval here."
          />
        )}
        {nodes?.map((node) => (
          <NodeCard key={node.nodeId} node={node} />
        ))}
      </Section>
      <Section title="Other devices" about="Apps that sign in with a key of their own.">
        <Problem message={deviceList.error.value} />
        {others && (
          <ul class="panel panel-rows">
            {others.length === 0 && <li class="muted">None is paired.</li>}
            {others.map((device) => (
              <DeviceRow key={device.deviceId} device={device} />
            ))}
          </ul>
        )}
      </Section>
    </Page>
  );
}

function DeviceRow({ device }: { device: PairedDevice }) {
  const { deviceId, platform, scopes, approvedAtMs } = device;
  const name = device.displayName ?? deviceId.slice(0, 12);
  const remove = () =>
    askToRemove("Remove", name, "It is signed out at once, and has to be paired again.", () =>
      call("device.pair.remove", { deviceId }),
    );
  return (
    <li class="row" aria-label={name}>
      <Emblem of={MonitorSmartphone} />
      <div class="grow device-name">
        <p class="row wrap">
          <strong>{name}</strong>
          <Connected is={device.connected} />
        </p>
        <small class="muted">
          {platform} · {accessInWords(scopes) || device.roles.join(", ")} · paired <Time at={approvedAtMs} />
        </small>
      </div>
      <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />
    </li>
  );
}
