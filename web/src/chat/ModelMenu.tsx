import { ChevronDown } from "lucide";
import { patchSession } from "../sessions/actions";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import type { Session } from "../wire/types";
import { agentOf, agents } from "./readiness";

/** Which of the configured models answers in this session. An ACP agent chooses its own, unless one is set. */
export function ModelMenu({ session }: { session: Session }) {
  const models = agents.data.value?.models ?? [];
  if (session.source) return <span class="muted truncate">{session.model}</span>;
  if (!session.model && (agentOf(session.key)?.acp || models.length < 2)) return null;
  const name = session.model ?? "Default model";
  const face = (
    <>
      <span class="truncate">{name}</span>
      <Icon of={ChevronDown} />
    </>
  );
  return (
    <Menu label={`Model: ${name}`} face={face}>
      {[undefined, ...models].map((model) => (
        <MenuItem
          key={model}
          checked={model === session.model}
          onSelect={() => patchSession(session, { model: model ?? null })}
        >
          {model ?? "Default model"}
        </MenuItem>
      ))}
    </Menu>
  );
}
