import { useSignal } from "@preact/signals";
import { Check, EyeOff, Pin } from "lucide";
import { useEffect, useRef } from "preact/hooks";
import { DocumentFrame } from "../sandbox/DocumentFrame";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { lazy } from "../ui/lazy";
import { Placeholder } from "../ui/Placeholder";
import { attempt } from "../ui/toast";
import { slugOf } from "../ui/words";
import { call } from "../wire/connection";
import { mayEdit } from "../wire/rights";
import type { Preview, PreviewFrame } from "../wire/types";
import type { Conversation } from "./conversation";

const ChatApp = lazy(async () => (await import("../embed/ChatApp")).ChatApp);

const FIRST_HEIGHT = 160;
const NO_ACCESS = "A preview has no access. Only a widget on the board can use the gateway.";

/** The same for every pinning of one preview, and never that of another widget. */
function nameFor({ title, viewId }: Preview) {
  return `${slugOf(title, 48) ?? "widget"}-${viewId.slice(-6)}`;
}

/** A widget in the chat. It loads when it first comes into view. */
export function PreviewCard({ conversation, preview }: { conversation: Conversation; preview: Preview }) {
  const { title, viewId, boardWidgetName } = preview;
  const name = boardWidgetName ?? nameFor(preview);
  const widgets = conversation.board.data.value?.widgets;
  const find = () => conversation.board.data.value?.widgets.find((widget) => widget.name === name);
  const card = useRef<HTMLElement>(null);
  const state = useSignal<"unseen" | "folded" | "shown">("unseen");

  useEffect(() => {
    const observer = new IntersectionObserver(async (sightings) => {
      if (!sightings.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      await conversation.board.refresh();
      // One that needs capabilities would mostly show errors here.
      state.value = find()?.embeds || (find()?.grantState ?? "none") === "none" ? "shown" : "folded";
    });
    observer.observe(card.current as HTMLElement);
    return () => observer.disconnect();
  }, []);

  const content = { kind: "canvas-doc", docId: viewId } as const;
  const pin = () => attempt(call("board.widget.put", { sessionKey: conversation.key, name, title, content }));
  return (
    <section ref={card} class="preview" aria-label={`Preview of ${title}`}>
      <header class="row">
        <h3 class="truncate">{title}</h3>
        <span class="badge">Preview</span>
        <span class="grow" />
        {find() && (
          <span class="pinned row muted">
            <Icon of={Check} /> Pinned
          </span>
        )}
        {widgets && mayEdit.value && !find() && (
          <Button class="quiet" icon={Pin} onClick={pin}>
            Pin to dashboard
          </Button>
        )}
      </header>
      {state.value === "unseen" && <div style={{ height: `${FIRST_HEIGHT}px` }} />}
      {state.value === "shown" && <Frame {...preview} />}
      {state.value === "folded" && (
        <div class="preview-note row">
          <p class="grow muted">It asks for access, which it can have only on the board.</p>
          <Button onClick={() => (state.value = "shown")}>Show anyway</Button>
        </div>
      )}
    </section>
  );
}

/** Unless it hosts an app, it has no ticket and so no capabilities. */
function Frame({ title, viewId, boardWidgetName }: Preview) {
  const frame = useSignal<PreviewFrame | Error>();
  const height = useSignal(FIRST_HEIGHT);
  const load = async () => {
    frame.value = await call("chat.preview", { docId: viewId }).catch((error: Error) => error);
  };
  useEffect(() => void load(), []);

  const shown = frame.value;
  if (shown instanceof Error) {
    return (
      <Placeholder icon={EyeOff} title="This preview cannot be shown" text={shown.message}>
        <Button onClick={load}>Try again</Button>
      </Placeholder>
    );
  }
  if (shown?.viewTicket) return <ChatApp key={shown} docId={viewId} shown={shown} reload={load} />;
  return (
    <div class="widget-body" style={{ height: `${height.value}px` }}>
      {shown && (
        <DocumentFrame
          key={shown}
          title={title}
          url={shown.frameUrl}
          ticket={() => Promise.reject(new Error(NO_ACCESS))}
          // A pinned widget speaks for itself, with the access that its preview lacks.
          reportTicket={boardWidgetName ? null : async () => shown.frameUrl.split("bt=")[1] as string}
          onHeight={(pixels) => (height.value = pixels)}
          reload={load}
        />
      )}
    </div>
  );
}
