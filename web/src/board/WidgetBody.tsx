import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { mounted } from "../app/base";
import { Report } from "../report/Report";
import { DocumentFrame } from "../sandbox/DocumentFrame";
import { StreamView } from "../stream/panels";
import { useExtent } from "../ui/hooks";
import { lazy } from "../ui/lazy";
import type { Report as ReportData, Widget } from "../wire/types";
import { sharesOurHost } from "./sites";
import { titleOf, type WidgetProps } from "./store";

const BoardApp = lazy(async () => (await import("../embed/BoardApp")).BoardApp);
const Gate = lazy<WidgetProps>(async () => (await import("./Gate")).Gate);

const SITE_SANDBOX =
  "allow-scripts allow-forms allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-modals allow-downloads";

/** Whether a card stands in for the widget, to say why it does not run. */
export function isGated({ view, frameUrl, grantState }: Widget) {
  if (view?.type === "stream") return !!view.awaits || grantState === "pending" || grantState === "rejected";
  if (view?.type === "report") return false;
  return !frameUrl || (view?.type === "site" && sharesOurHost(view.url));
}

export function WidgetBody({ reload, isLone, ...props }: WidgetProps & { isLone: boolean; reload(): void }) {
  const { view } = props.widget;
  if (isGated(props.widget)) {
    return (
      <Measured key="gate" {...props}>
        <Gate {...props} />
      </Measured>
    );
  }
  if (view?.type === "report") {
    return (
      <Measured key="report" {...props}>
        <Report report={view.report ?? (props.widget.props as ReportData)} />
      </Measured>
    );
  }
  const { board, widget } = props;
  if (view?.type === "stream") return <StreamView sessionKey={board.sessionKey} widget={widget.name} />;
  if (view?.type === "site") return <SiteFrame widget={widget} />;
  const frame = (onHeight: (pixels: number) => void) => (
    <DocumentFrame
      title={titleOf(widget)}
      url={widget.frameUrl}
      presentation={widget.presentation}
      ticket={() => board.ticketOf(widget)}
      onHeight={onHeight}
      reload={reload}
      remove={() => board.remove(widget)}
    />
  );
  if (widget.embeds) return <BoardApp {...props} isLone={isLone} frame={frame} />;
  return frame((pixels) => board.setContentHeight(widget.name, pixels));
}

/** Content that the page draws itself. */
function Measured({ board, widget, children }: WidgetProps & { children: ComponentChildren }) {
  const content = useRef<HTMLDivElement>(null);
  const height = useExtent(content, "offsetHeight");
  useLayoutEffect(() => {
    if (height) board.setContentHeight(widget.name, height);
  }, [height]);
  return (
    // A report has nothing else that the keyboard could scroll it by.
    <div class="native" tabIndex={widget.view?.type === "report" ? 0 : undefined}>
      <div ref={content}>{children}</div>
    </div>
  );
}

/** The gateway's scriptless wrapper, which frames the site. Nothing here listens to it. */
function SiteFrame({ widget }: { widget: Widget }) {
  const src = useMemo(() => widget.frameUrl && mounted(widget.frameUrl), []);
  return <iframe class="site" title={titleOf(widget)} sandbox={SITE_SANDBOX} src={src} />;
}
