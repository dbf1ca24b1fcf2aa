import {
  ArrowUpRight,
  Code,
  CopyPlus,
  CornerUpRight,
  KeyRound,
  Pencil,
  RotateCw,
  ShieldCheck,
  ShieldOff,
  Trash2,
} from "lucide";
import { askName } from "../ui/Dialog";
import { MenuItem } from "../ui/Menu";
import { attempt, toast } from "../ui/toast";
import { call } from "../wire/connection";
import { mayApprove, mayEdit } from "../wire/rights";
import type { HeightMode } from "../wire/types";
import { withDialogs } from "./BoardMenu";
import { quotedTitle, titleOf, type WidgetProps } from "./store";
import { offerUndo } from "./undo";

const PRESETS = [
  ["Small", 3, 3],
  ["Medium", 6, 4],
  ["Large", 8, 6],
  ["Extra large", 12, 8],
] as const;

/** A widget's menu, on its card or in the task's. */
export function WidgetItems({ board, widget, reload }: WidgetProps & { reload(): void }) {
  const { sessionKey } = board;
  const { name, view } = widget;
  const rename = () =>
    askName("Rename widget", "Rename", titleOf(widget), (title) =>
      board.update(`Renamed ${quotedTitle(widget)}`, { kind: "widget_rename", name, title }),
    );
  const duplicate = async () => {
    const { revision } = await call("board.widget.duplicate", { sessionKey, name });
    offerUndo(sessionKey, revision, `Duplicated ${quotedTitle(widget)}`);
  };
  return (
    <>
      {view?.type === "site" && (
        <MenuItem icon={ArrowUpRight} onSelect={() => open(view.url, "_blank", "noopener,noreferrer")}>
          Open website
        </MenuItem>
      )}
      {mayEdit.value && (
        <>
          <MenuItem icon={Pencil} onSelect={rename}>
            Rename widget
          </MenuItem>
          <MenuItem icon={CopyPlus} onSelect={() => attempt(duplicate())}>
            Duplicate
          </MenuItem>
        </>
      )}
      <MenuItem icon={Code} onSelect={() => withDialogs((dialogs) => dialogs.showSource(sessionKey, widget))}>
        View source
      </MenuItem>
      {widget.frameUrl && (
        <MenuItem icon={RotateCw} onSelect={reload}>
          Reload
        </MenuItem>
      )}
      {mayEdit.value && <Placement board={board} widget={widget} />}
      <Grants board={board} widget={widget} />
      {mayEdit.value && (
        <>
          <hr />
          <MenuItem icon={Trash2} danger onSelect={() => board.remove(widget)}>
            Remove
          </MenuItem>
        </>
      )}
    </>
  );
}

function Placement({ board, widget }: WidgetProps) {
  const { name } = widget;
  const fixed = widget.heightMode === "fixed";
  const otherTabs = board.tabs.value.filter(({ tabId }) => tabId !== widget.tabId);
  const resize = (sizeW: number, sizeH: number, heightMode: HeightMode) =>
    attempt(board.update(`Resized ${quotedTitle(widget)}`, { kind: "widget_resize", name, sizeW, sizeH, heightMode }));
  return (
    <>
      <hr />
      <p class="menu-heading">Size</p>
      {PRESETS.map(([label, w, h]) => (
        <MenuItem
          key={label}
          checked={fixed && widget.sizeW === w && widget.sizeH === h}
          onSelect={() => resize(w, h, "fixed")}
        >
          {label}
        </MenuItem>
      ))}
      {widget.view?.type !== "site" && (
        <MenuItem checked={!fixed} onSelect={() => resize(widget.sizeW, widget.sizeH, "auto")}>
          Auto height
        </MenuItem>
      )}
      {otherTabs.length > 0 && (
        <>
          <hr />
          <p class="menu-heading">Move to tab</p>
        </>
      )}
      {otherTabs.map(({ tabId, title }) => (
        <MenuItem
          key={tabId}
          icon={CornerUpRight}
          onSelect={() =>
            attempt(board.update(`Moved ${quotedTitle(widget)} to “${title}”`, { kind: "widget_move", name, tabId }))
          }
        >
          {title}
        </MenuItem>
      ))}
    </>
  );
}

function Grants({ board: { sessionKey }, widget }: WidgetProps) {
  const { name, revision, instanceId, grantState, revoked, asks = [], acceptedOrigin } = widget;
  const isListed = grantState === "granted" || revoked;
  const rights = [...(isListed ? asks : []), ...(acceptedOrigin && !revoked ? [`Load ${acceptedOrigin}`] : [])];
  if (rights.length === 0) return null;
  const allow = () => call("board.widget.grant", { sessionKey, name, revision, instanceId, decision: "granted" });
  const revoke = async () => {
    await call("board.widget.revoke", { sessionKey, name });
    toast(`Revoked the access of ${quotedTitle(widget)}`);
  };
  return (
    <>
      <hr />
      <p class="menu-heading">{revoked ? "No longer allowed to" : "Allowed to"}</p>
      {rights.map((right) => (
        <MenuItem key={right} icon={KeyRound}>
          {right.replaceAll("`", "")}
        </MenuItem>
      ))}
      {mayApprove.value && revoked && (
        <MenuItem icon={ShieldCheck} onSelect={() => attempt(allow())}>
          Allow again
        </MenuItem>
      )}
      {mayApprove.value && !revoked && (
        <MenuItem
          icon={ShieldOff}
          detail={acceptedOrigin && "Every widget that loads this site here asks again."}
          onSelect={() => attempt(revoke())}
        >
          Revoke access
        </MenuItem>
      )}
    </>
  );
}
