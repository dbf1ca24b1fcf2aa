import "./embed.css";
import { ShieldQuestion } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../ui/Icon";
import { Rights } from "../ui/Rights";
import { mayApprove } from "../wire/rights";
import type { AppPort } from "./port";

interface Props {
  port: AppPort;
  maxHeight: number | undefined;
  /** What it would like to be allowed, while that is undecided. */
  asks?: string[];
  buttons: ComponentChildren;
  /** Hears the pixels that the question takes. */
  onQuestionHeight(pixels: number): void;
  /** Its document's frame. */
  children: ComponentChildren;
}

/** A document that hosts someone else's app. It runs while its question stands above it. */
export function AppFrame({ port, maxHeight, asks, buttons, onQuestionHeight, children }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const question = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => port.attach(holder.current as HTMLElement), [port]);
  useLayoutEffect(() => port.setMaxHeight(maxHeight), [port, maxHeight]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => onQuestionHeight(question.current?.offsetHeight ?? 0));
    observer.observe(question.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={holder} class="app-frame">
      <div ref={question} class="app-question" hidden={!asks}>
        {asks && (
          <>
            <Icon of={ShieldQuestion} />
            <div class="grow">
              <strong>This app asks for access</strong>
              <Rights of={asks} />
            </div>
            {mayApprove.value && <div class="row">{buttons}</div>}
          </>
        )}
      </div>
      {children}
    </div>
  );
}
