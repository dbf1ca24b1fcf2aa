import { ArrowLeftRight, Check, Focus, LayoutTemplate, Minimize2, PanelBottom, PanelLeft, PanelRight } from "lucide";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { attempt } from "../ui/toast";
import { call } from "../wire/connection";
import { mayEdit } from "../wire/rights";
import type { Session } from "../wire/types";
import {
  DASHBOARD,
  type Dock,
  focusMain,
  isVisible,
  openPanel,
  presentationOf,
  restoreSplit,
  swap,
} from "./arrangement";
import type { LayoutProps } from "./PanelHeader";
import { sharedDefaultOf } from "./task";
import { viewCalled } from "./views";

const DOCKS = {
  left: { label: "Left", icon: PanelLeft },
  right: { label: "Right", icon: PanelRight },
  below: { label: "Below", icon: PanelBottom },
};
const PERSONAL_CHOICES = "Personal layout choices still apply.";

type Props = LayoutProps & { session: Session | null | undefined };

export function LayoutControls({ isNarrow, ...props }: Props & { isNarrow: boolean }) {
  const { task, layout } = props;
  const { main, active, isOpen, fill, dock } = layout;
  if (fill === "panel") return null;
  return (
    <>
      {isOpen && active && (
        <IconButton
          icon={ArrowLeftRight}
          label={`Swap ${viewCalled(main).label} and ${viewCalled(active).label}`}
          onClick={() => task.arrange(swap)}
        />
      )}
      {isOpen && !isNarrow && (
        <Menu label="Layout" icon={LayoutTemplate}>
          <p class="menu-heading">Side panel</p>
          {Object.entries(DOCKS).map(([id, { label, icon }]) => (
            <MenuItem
              key={id}
              icon={icon}
              checked={id === dock}
              onSelect={() => task.arrange((layout) => ({ ...layout, dock: id as Dock }))}
            >
              {label}
            </MenuItem>
          ))}
          <DefaultView {...props} />
        </Menu>
      )}
      {(isOpen || main === DASHBOARD) && (
        <IconButton
          icon={fill ? Minimize2 : Focus}
          label={fill ? "Restore split" : "Focus"}
          onClick={() => task.arrange(fill ? restoreSplit : focusMain)}
        />
      )}
      {!isOpen && !fill && (
        <IconButton
          icon={DOCKS[isNarrow ? "below" : dock].icon}
          label="Open the side panel"
          data-takes-focus
          onClick={() => task.arrange(openPanel)}
        />
      )}
    </>
  );
}

/** The menu items that tell, or set, how the Dashboard opens for everyone. */
export function DefaultView({ task, layout, session }: Props) {
  if (!session || !isVisible(layout, DASHBOARD)) return null;
  const boardPresentation = presentationOf(layout);
  const isDefault = sharedDefaultOf(session) === boardPresentation;
  if (!isDefault && !mayEdit.value) return null;
  const save = async () => {
    const { key, sessionId } = session;
    await call("sessions.patch", { key, expectedSessionId: sessionId, boardFace: "dashboard", boardPresentation });
    task.adoptDefault(boardPresentation);
  };
  const opens = `${boardPresentation === "expanded" ? "fullscreen" : "in a split"} for everyone. ${PERSONAL_CHOICES}`;
  return (
    <>
      <hr />
      <p class="menu-heading">Layout</p>
      <MenuItem
        icon={isDefault ? Check : LayoutTemplate}
        detail={`The Dashboard ${isDefault ? "opens" : "will open"} ${opens}`}
        onSelect={isDefault ? undefined : () => attempt(save())}
      >
        {isDefault ? "This is the default view" : "Use current view as default"}
      </MenuItem>
    </>
  );
}
