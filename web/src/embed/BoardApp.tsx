import "../board/dialogs.css";
import { useSignal, useSignalEffect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { GrantReview } from "../approvals/GrantReview";
import { quotedTitle, titleOf, versionOf, type WidgetProps } from "../board/store";
import { dashboardFills } from "../layout/task";
import { Button } from "../ui/Button";
import { showDialog } from "../ui/Dialog";
import { attempt } from "../ui/toast";
import { call } from "../wire/connection";
import type { Decision, Widget } from "../wire/types";
import { AppFrame } from "./AppFrame";
import { AppPort } from "./port";

/** Within the tallest card. */
const MAX_HEIGHT = 1200;

interface BoardAppProps extends WidgetProps {
  isLone: boolean;
  frame(onHeight: (pixels: number) => void): ComponentChildren;
}

export function BoardApp({ board, widget, isLone, frame }: BoardAppProps) {
  const { sessionKey } = board;
  const { name, revision, instanceId } = widget;
  const port = useMemo(() => new AppPort(titleOf(widget)), []);
  const [appHeight, questionHeight] = [useSignal(0), useSignal(0)];
  useSignalEffect(() => {
    if (appHeight.value) board.setContentHeight(name, appHeight.value + questionHeight.value);
  });
  useEffect(() => {
    const isSame = (other: Widget) => other.frameUrl && versionOf(other) === versionOf(widget);
    const farewell = async (next: Widget[]) => next.some(isSame) || port.seeOff();
    board.farewells.add(farewell);
    return () => void board.farewells.delete(farewell);
  }, []);

  const decide = (decision: Decision) =>
    attempt(call("board.widget.grant", { sessionKey, name, decision, revision, instanceId }));
  const review = () =>
    showDialog(`${quotedTitle(widget)} asks for access`, () => (
      <div class="source-dialog">
        <GrantReview sessionKey={sessionKey} name={name} asks={widget.asks ?? []} />
      </div>
    ));
  const isFixed = widget.heightMode === "fixed" || (isLone && dashboardFills(sessionKey));
  return (
    <AppFrame
      port={port}
      maxHeight={isFixed ? undefined : MAX_HEIGHT}
      asks={widget.grantState === "pending" ? widget.asks : undefined}
      onQuestionHeight={(pixels) => (questionHeight.value = pixels)}
      buttons={
        <>
          <Button class="primary" onClick={() => decide("granted")}>
            Allow
          </Button>
          <Button onClick={() => decide("rejected")}>Reject</Button>
          <Button class="quiet" onClick={review}>
            Review
          </Button>
        </>
      }
    >
      {frame((pixels) => (appHeight.value = pixels))}
    </AppFrame>
  );
}
