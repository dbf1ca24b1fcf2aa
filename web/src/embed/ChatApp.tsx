import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { DocumentFrame } from "../sandbox/DocumentFrame";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";
import { call, hello } from "../wire/connection";
import { mayApprove } from "../wire/rights";
import type { PreviewFrame } from "../wire/types";
import { AppFrame } from "./AppFrame";
import { AppPort } from "./port";

const FIRST_HEIGHT = 320;
const MAX_HEIGHT = 640;
/** Half of a ticket's life. */
const RENEW_MS = 10 * 60_000;

interface ChatAppProps {
  docId: string;
  shown: PreviewFrame;
  reload(): void;
}

/** A restart voids tickets too. */
function ticketsFor(docId: string) {
  let newest: { ticket: string; at: number; bootId?: string } | undefined;
  return async () => {
    const bootId = hello.peek()?.server.bootId;
    if (!newest || newest.bootId !== bootId || Date.now() - newest.at > RENEW_MS) {
      newest = { ticket: (await call("chat.preview", { docId })).viewTicket ?? "", at: Date.now(), bootId };
    }
    return newest.ticket;
  };
}

export function ChatApp({ docId, shown, reload }: ChatAppProps) {
  const port = useMemo(() => new AppPort(shown.title), []);
  const ticket = useMemo(() => ticketsFor(docId), []);
  const [appHeight, questionHeight] = [useSignal(FIRST_HEIGHT), useSignal(0)];
  const change = async (method: "chat.preview.grant" | "chat.preview.revoke") => {
    await call(method, { docId });
    await port.seeOff();
    reload();
  };
  return (
    <>
      <div class="widget-body" style={{ height: `${appHeight.value + questionHeight.value}px`, maxHeight: "none" }}>
        <AppFrame
          port={port}
          maxHeight={MAX_HEIGHT}
          asks={shown.grantState === "pending" ? shown.asks : undefined}
          onQuestionHeight={(pixels) => (questionHeight.value = pixels)}
          buttons={<Button onClick={() => attempt(change("chat.preview.grant"))}>Allow here</Button>}
        >
          <DocumentFrame
            title={shown.title}
            url={shown.frameUrl}
            ticket={ticket}
            onHeight={(pixels) => (appHeight.value = Math.min(pixels, MAX_HEIGHT))}
            reload={reload}
          />
        </AppFrame>
      </div>
      {shown.grantState === "granted" && mayApprove.value && (
        <div class="app-granted row">
          <p class="grow muted">It has the access that it asked for.</p>
          <Button class="quiet" onClick={() => attempt(change("chat.preview.revoke"))}>
            Revoke access
          </Button>
        </div>
      )}
    </>
  );
}
