// The side panels that running plugins offer.
import { Globe } from "lucide";
import { offeredViews, type View } from "../layout/views";
import { lazy } from "../ui/lazy";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
import type { OpenStream, StreamPanel } from "../wire/types";

export const StreamView = lazy<OpenStream>(async () => (await import("./StreamView")).StreamView);

const viewOf = ({ kind, label }: StreamPanel): View =>
  offeredViews.peek().find(({ id }) => id === kind) ?? {
    id: kind,
    label,
    icon: Globe,
    Component: ({ sessionKey }) => <StreamView sessionKey={sessionKey} panel={kind} />,
  };

export function followPanels() {
  const panels = new Live(async () => {
    offeredViews.value = (await call("stream.panels", {})).panels.map(viewOf);
  });
  panels.follow(on("plugins.changed", panels.refresh));
}
