import "./approvals.css";
import type { ComponentChildren } from "preact";
import { Diff, Source } from "../ui/Diff";
import { Disclosure } from "../ui/Disclosure";
import { Problem } from "../ui/Problem";
import { Rights } from "../ui/Rights";
import { counted } from "../ui/words";
import { call } from "../wire/connection";
import { useLive } from "../wire/live";
import type { WidgetSource } from "../wire/types";

interface Props {
  sessionKey: string;
  name: string;
  asks: string[];
  /** The buttons. They come before the source, so that they stay put when it is opened. */
  children?: ComponentChildren;
}

function whatChanged({ source, lastGranted }: WidgetSource, added: number) {
  if (!lastGranted) return "It has not been allowed before.";
  const rights = added === 0 ? "it asks for nothing new" : `it asks for ${counted(added, "new right")}`;
  return `Since its last grant, its source ${source === lastGranted.source ? "is the same" : "has changed"} and ${rights}.`;
}

/** All that a person needs to decide on a widget: each right, its source, and what changed since its last grant. */
export function GrantReview({ sessionKey, name, asks, children }: Props) {
  const live = useLive(() => call("board.widget.source", { sessionKey, name }));
  const review = live.data.value;
  const last = review?.lastGranted;
  const added = asks.filter((right) => last && !last.asks.includes(right));
  return (
    <div class="grant-review">
      <Rights of={asks} added={added} />
      <p class="muted">
        {review ? whatChanged(review, added.length) : "Reading its source…"} Once allowed, it can also read its saved
        data.
      </p>
      <Problem message={live.error.value} />
      {children && <div class="row wrap">{children}</div>}
      {review && (
        <div>
          {last && last.source !== review.source && (
            <Disclosure label="Changes since its last grant">
              <Diff before={last.source} after={review.source} />
            </Disclosure>
          )}
          <Disclosure label="Source">
            <Source text={review.source} />
          </Disclosure>
        </div>
      )}
    </div>
  );
}
