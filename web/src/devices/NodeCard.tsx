import { Check, PanelTop, Pencil, Trash2, X } from "lucide";
import { IconButton } from "../ui/Button";
import { askName, askToRemove } from "../ui/Dialog";
import { Emblem, Icon } from "../ui/Icon";
import { Time } from "../ui/Time";
import { call } from "../wire/connection";
import { mayApprove } from "../wire/rights";
import type { PairedNode } from "../wire/types";

export function Connected({ is }: { is: boolean }) {
  return (
    <span class="badge" data-tone={is ? "ok" : undefined}>
      {is ? "Connected" : "Away"}
    </span>
  );
}

export function NodeCard({ node }: { node: PairedNode }) {
  const { nodeId, platform, version, connected, gates } = node;
  const name = node.displayName ?? nodeId.slice(0, 12);
  const rename = () =>
    askName("Rename the node", "Rename", name, (displayName) => call("node.rename", { nodeId, displayName }));
  const remove = () =>
    askToRemove("Remove", name, "It is disconnected at once, and its commands have to be approved again.", () =>
      call("node.pair.remove", { nodeId }),
    );
  return (
    <article class="panel node" aria-label={name}>
      <div class="row">
        <Emblem of={PanelTop} tone={connected ? "accent" : undefined} />
        <div class="grow device-name">
          <p class="row wrap">
            <strong>{name}</strong>
            <Connected is={connected} />
          </p>
          <small class="muted">
            {platform} · {version} · <code title={nodeId}>{nodeId.slice(0, 12)}</code>
            {!connected && (
              <>
                {" · last seen "}
                <Time at={node.lastSeenAtMs} />
              </>
            )}
          </small>
        </div>
        <IconButton icon={Pencil} label={`Rename ${name}`} onClick={rename} />
        <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />
      </div>
      {gates.length === 0 ? <p class="muted">It declares no commands.</p> : <Gates node={node} />}
      {advice(node).map((text) => (
        <p key={text} class="muted">
          {text}
        </p>
      ))}
    </article>
  );
}

function Gates({ node }: { node: PairedNode }) {
  return (
    <table class="gates">
      <thead>
        <tr>
          {["Command", "Paired", "Approved", "Policy"].map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {node.gates.map(({ command, approved, allowed }) => (
          <tr key={command}>
            <th scope="row">
              <code>{command}</code>
            </th>
            <Gate passes={node.paired} />
            <Gate passes={approved} />
            <Gate passes={allowed} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Gate({ passes }: { passes: boolean }) {
  return (
    <td>
      <span role="img" aria-label={passes ? "Yes" : "No"} data-passes={passes}>
        <Icon of={passes ? Check : X} />
      </span>
    </td>
  );
}

/** How to pass each gate that stops a command. */
function advice({ paired, gates, pendingRequestId }: PairedNode) {
  const way = mayApprove.value ? "above" : `with: pegboard nodes approve ${pendingRequestId}`;
  const approval = pendingRequestId
    ? `Its commands wait for your approval, ${way}.`
    : "Its last request was rejected. It asks again when it next connects.";
  return [
    !paired && "Its token was revoked. It asks to pair when it next connects.",
    gates.some(({ approved }) => !approved) && approval,
    gates.some(({ allowed }) => !allowed) &&
      "The policy is set by allow_commands and deny_commands, under [nodes] in config.toml.",
  ].filter((text) => text !== false);
}
