import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { mounted } from "../app/base";
import { theme } from "../app/theme";
import { lazy } from "../ui/lazy";
import type { Presentation } from "../wire/types";
import { saveAll } from "./journal";
import { Link } from "./link";

const FaultView = lazy(async () => (await import("./FaultView")).FaultView);

interface Props {
  title: string;
  url: string | undefined;
  presentation?: Presentation;
  ticket(): Promise<string>;
  /** For telling the agent of faults, where `ticket` will not do. `null` keeps them to the card. */
  reportTicket?: (() => Promise<string>) | null;
  onHeight(pixels: number): void;
  reload(): void;
  remove?(): Promise<void>;
}

/** A widget's sandboxed document. It starts with all that was stored before it, so it waits for that to be saved. */
export function DocumentFrame(props: Props) {
  const saving = useMemo(saveAll, []);
  const isReady = useSignal(!saving);
  useLayoutEffect(() => void saving?.then(() => (isReady.value = true)), []);
  return isReady.value ? <Frame {...props} /> : null;
}

/** It loads once, however its ticket is renewed afterwards. */
function Frame({ title, url, presentation = "card", ticket, reportTicket = ticket, onHeight, reload, remove }: Props) {
  const frame = useRef<HTMLIFrameElement>(null);
  const source = useMemo(() => {
    const name = `<html data-theme="${theme.peek()}" data-frame="${presentation}">${WIDGET_RUNTIME}`;
    return { name, src: mounted(`${url}&lent=true`) };
  }, []);
  const heights = useRef({ content: 0, faults: 0 }).current;
  const measured = (part: keyof typeof heights) => (pixels: number) => {
    heights[part] = pixels;
    if (heights.content) onHeight(heights.content + heights.faults);
  };
  const link = useMemo(
    () =>
      new Link({
        title,
        ticket,
        reportTicket: reportTicket ?? undefined,
        onHeight: measured("content"),
        onReload: reload,
      }),
    [],
  );
  useLayoutEffect(() => link.attach(frame.current as HTMLIFrameElement), []);

  const trouble = link.trouble.value;
  return (
    <>
      {(!trouble || trouble === "hung" || trouble === "left") && (
        <iframe
          ref={frame}
          title={title}
          sandbox="allow-scripts allow-forms"
          data-loaded={link.loaded.value || undefined}
          inert={trouble !== undefined}
          {...source}
        />
      )}
      {(trouble || link.faults.list.value.length > 0) && (
        <FaultView
          faults={link.faults}
          trouble={trouble}
          onHeight={measured("faults")}
          reload={reload}
          remove={remove}
        />
      )}
    </>
  );
}
