import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { isShowing, navigate, route } from "../app/router";
import { useStableSlots } from "../ui/hooks";
import { on } from "../wire/connection";
import { SessionPage } from "./SessionPage";

const RETAINED = 3;

/** The latest few tasks stay loaded, so that a look at another page loses nothing typed into a widget. */
export function RetainedSessions() {
  const recent = useSignal<string[]>([]);
  const drop = (gone: string) => (recent.value = recent.peek().filter((key) => key !== gone));
  useEffect(
    () =>
      on("sessions.changed", ({ sessionKey, reason }) => {
        if (reason !== "delete") return;
        if (isShowing(sessionKey)) navigate("/", "replaceState");
        drop(sessionKey);
      }),
    [],
  );

  const visit = route.value.page === "session" ? route.value : undefined;
  const keys = visit ? [...new Set([visit.key, ...recent.value])].slice(0, RETAINED) : recent.value;
  useLayoutEffect(() => {
    recent.value = keys;
  }, [visit]);
  const slots = useStableSlots(keys);
  return (
    <>
      {slots.map((key) =>
        key ? (
          <SessionPage
            key={key}
            sessionKey={key}
            visit={visit?.key === key ? visit : undefined}
            onGone={() => drop(key)}
          />
        ) : null,
      )}
    </>
  );
}
