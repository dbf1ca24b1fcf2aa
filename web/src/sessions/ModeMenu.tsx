import { ChevronDown, Eye, type IconNode, ScanSearch, ShieldCheck, ShieldOff } from "lucide";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { isAdmin, mayApprove, mayEdit } from "../wire/rights";
import type { PermissionMode, Session } from "../wire/types";
import { patchSession } from "./actions";

export const MODES: Record<PermissionMode, { name: string; icon: IconNode; detail: string }> = {
  "read-only": {
    name: "Read only",
    icon: Eye,
    detail: "Widgets may draw, but any that asks for the network, data or actions is rejected.",
  },
  guarded: {
    name: "Guarded",
    icon: ShieldCheck,
    detail: "You decide on each widget that asks for access, each new website and each risky tool call.",
  },
  workspace: {
    name: "Workspace",
    icon: ScanSearch,
    detail: "A reviewer model decides on widgets for you. While none is configured, they are rejected.",
  },
  full: {
    name: "Full access",
    icon: ShieldOff,
    detail: "Whatever the agent asks for is granted at once, without asking you.",
  },
};

function mayChoose(mode: string, current: PermissionMode) {
  const order = Object.keys(MODES);
  if (mode === current) return true;
  if (mode === "full") return isAdmin.value;
  return mayEdit.value && (mayApprove.value || order.indexOf(mode) < order.indexOf(current));
}

export function ModeMenu({ session }: { session: Session }) {
  const current = MODES[session.permissionMode];
  const face = (
    <>
      <Icon of={current.icon} />
      <span class="roomy-only">{current.name}</span>
      <Icon of={ChevronDown} />
    </>
  );
  return (
    <Menu label={`Permission mode: ${current.name}`} face={face}>
      <p class="menu-heading">What the agent may do in this session</p>
      {Object.entries(MODES)
        .filter(([mode]) => mayChoose(mode, session.permissionMode))
        .map(([mode, { name, icon, detail }]) => (
          <MenuItem
            key={mode}
            icon={icon}
            detail={detail}
            checked={mode === session.permissionMode}
            onSelect={() =>
              mode !== session.permissionMode && patchSession(session, { permissionMode: mode as PermissionMode })
            }
          >
            {name}
          </MenuItem>
        ))}
    </Menu>
  );
}
