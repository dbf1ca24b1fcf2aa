import "./stream.css";
import { CirclePause, Globe, TriangleAlert } from "lucide";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../ui/Button";
import { useExtent } from "../ui/hooks";
import { Placeholder } from "../ui/Placeholder";
import { status } from "../wire/connection";
import type { OpenStream, StreamPage, StreamState } from "../wire/types";
import { Banner, Blocked, Failure, Question } from "./Covers";
import { Keys } from "./Keys";
import { followPointer } from "./pointer";
import { useInSight } from "./sight";
import { Stream } from "./stream";
import { Toolbar } from "./Toolbar";

/** The page is laid out again only once a drag has paused. */
const RESIZE_AFTER_MS = 80;

/** A live picture of a tab in the gateway's browser. It has a socket only while it can be seen. */
export function StreamView(subject: OpenStream) {
  const root = useRef<HTMLDivElement>(null);
  const stream = useMemo(() => new Stream(subject), [subject.sessionKey, subject.widget, subject.panel]);
  const isWanted = useInSight(root) && status.value === "online";
  useEffect(() => {
    if (isWanted) stream.open();
    return stream.close;
  }, [stream, isWanted]);

  const state = stream.state.value;
  const notice = stream.notice.value;
  return (
    <div ref={root} class="stream" data-live={stream.isLive.value}>
      {state?.page ? (
        <Page stream={stream} state={state} page={state.page} />
      ) : (
        <NoPage stream={stream} state={state} />
      )}
      {notice && <Banner text={notice} onDismiss={() => stream.tell(undefined)} />}
    </div>
  );
}

function NoPage({ stream, state }: { stream: Stream; state: StreamState | undefined }) {
  return (
    <div class="stream-cover" role="status">
      {!state ? (
        <Placeholder icon={Globe} title="Opening the browser…" />
      ) : state.failed ? (
        <Placeholder icon={TriangleAlert} tone="warn" title="The browser cannot be shown" text={state.text}>
          <Button onClick={stream.open}>Try again</Button>
        </Placeholder>
      ) : (
        <Placeholder icon={CirclePause} title={state.title ?? "There is nothing to show"} text={state.text}>
          {state.mayAct &&
            state.buttons.map(({ id, label }, index) => (
              <Button key={id} class={index === 0 ? "primary" : ""} onClick={() => stream.send({ type: "button", id })}>
                {label}
              </Button>
            ))}
        </Placeholder>
      )}
    </div>
  );
}

function Page(props: { stream: Stream; state: StreamState; page: StreamPage }) {
  const { stream, state, page } = props;
  const screen = useRef<HTMLDivElement>(null);
  const keys = useRef<HTMLTextAreaElement>(null);
  const takeKeys = () => keys.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    screen.current?.append(stream.canvas);
    if (state.mayAct) return followPointer(stream, takeKeys);
  }, [stream, state.mayAct]);

  // The page has the size of whoever came to it last. Others see it shrunk to fit.
  const width = useExtent(screen, "offsetWidth");
  const height = useExtent(screen, "offsetHeight");
  const fit = () => width > 0 && height > 0 && stream.send({ type: "resize", width, height });
  useEffect(() => {
    const timer = setTimeout(fit, stream.canvas.width > 0 ? RESIZE_AFTER_MS : 0);
    return () => clearTimeout(timer);
  }, [width, height, stream.tabs.value]);

  const isBlank = page.url === "about:blank" && !page.isPopup && !page.loading;
  return (
    <>
      <Toolbar {...props} onKeyboard={takeKeys} />
      <div class="stream-page">
        <div
          ref={screen}
          class="stream-screen"
          role="img"
          aria-label={`Live picture of ${page.title || page.url}`}
          onMouseEnter={fit}
        />
        {state.mayAct && <Keys stream={stream} field={keys} />}
        {isBlank && (
          <div class="stream-cover">
            <Placeholder icon={Globe} title="No page is open" text="Enter an address, or ask the agent to open one." />
          </div>
        )}
        {page.failure ? <Failure {...props} /> : <Blocked {...props} />}
        {page.dialog && <Question key={JSON.stringify(page.dialog)} {...props} dialog={page.dialog} />}
      </div>
    </>
  );
}
