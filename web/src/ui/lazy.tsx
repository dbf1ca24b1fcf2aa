import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { on, status } from "../wire/connection";
import { AWAY } from "./Pending";

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>) {
  const loaded = signal<FunctionComponent<Props>>();
  const hasFailed = signal(false);
  let isRequested = false;
  const request = () =>
    load().then(
      (component) => (loaded.value = component),
      () => {
        hasFailed.value = true;
        const stop = on("resync", () => {
          stop();
          hasFailed.value = false;
          request();
        });
      },
    );
  return (props: Props) => {
    if (!isRequested) request();
    isRequested = true;
    const Component = loaded.value;
    if (Component) return <Component {...props} />;
    if (!hasFailed.value) return null;
    return (
      <p class="pending muted" role="alert">
        {status.value === "online" ? "This part of the page did not load. Reload the page to try again." : AWAY}
      </p>
    );
  };
}
