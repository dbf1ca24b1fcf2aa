import { MonitorSmartphone, PanelTop } from "lucide";
import { DecisionCard } from "../approvals/DecisionCard";
import { rightsOf } from "../people/access";
import { Rights } from "../ui/Rights";
import type { InboxItem } from "../wire/types";

/** A device that asks to pair, or a node that asks for its commands to be approved. */
export function DeviceRequest({ item }: { item: InboxItem }) {
  const { matter } = item;
  if (matter.type !== "pairing" && matter.type !== "node") return null;
  const { displayName, clientId, platform } = matter.request;
  const name = displayName ?? clientId;
  const [id, wants, rights] =
    matter.type === "node"
      ? [matter.request.nodeId, "asks you to approve its commands", matter.request.commands.map((it) => `\`${it}\``)]
      : [
          matter.request.deviceId,
          `asks to pair as ${matter.request.role === "node" ? "a node" : "an operator"}`,
          rightsOf(matter.request.scopes),
        ];
  return (
    <DecisionCard
      item={item}
      name={name}
      icon={matter.type === "node" ? PanelTop : MonitorSmartphone}
      who={name}
      wants={wants}
      note={`A device on ${platform}, with the id ${id.slice(0, 12)}.`}
    >
      {rights.length > 0 && <Rights of={rights} />}
    </DecisionCard>
  );
}
