import { signal } from "@preact/signals";
import { navigate, sessionPath } from "../app/router";
import { ask, askName, askToRemove } from "../ui/Dialog";
import { attempt, toast } from "../ui/toast";
import { call } from "../wire/connection";
import type { PatchSession, Session } from "../wire/types";

export function nameOf({ label, displayName, isMain, key }: Pick<Session, "key"> & Partial<Session>) {
  const rest = key.replace(/^agent:[^:]+:/, "");
  return (
    label ?? displayName ?? (isMain || rest === "main" ? "Main" : rest.startsWith("dashboard:") ? "Untitled" : rest)
  );
}

export function patchSession({ key, sessionId }: Session, change: Omit<PatchSession, "key">) {
  return attempt(call("sessions.patch", { key, expectedSessionId: sessionId, ...change }));
}

/** The session that this person has just made, until its composer has taken the focus. */
export const justCreated = signal<string>();

export function createSession(pathOf: (key: string) => string = sessionPath) {
  askName("New session", "Create", "", async (label) => {
    const { key } = await call("sessions.create", { label });
    justCreated.value = key;
    navigate(pathOf(key));
  });
}

export function renameSession(session: Session) {
  askName("Rename session", "Rename", nameOf(session), (label) => call("sessions.patch", { key: session.key, label }));
}

export function resetSession(session: Session) {
  ask(`Reset “${nameOf(session)}”?`, {
    submit: "Reset",
    onSubmit: () => call("sessions.reset", { key: session.key }).then(() => toast("The session was reset.")),
    children: <p class="muted">The conversation starts afresh. The board and its widgets stay as they are.</p>,
  });
}

export function deleteSession(session: Session) {
  askToRemove(
    "Delete",
    nameOf(session),
    "Its board and every widget on it are deleted too. This cannot be undone.",
    () =>
      call("sessions.delete", {
        key: session.key,
        expectedSessionId: session.sessionId,
        archivedOnly: session.archived,
      }),
  );
}
