import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";

/** A session's row: unset until it has been read, and null if there is no such session. */
export const useSession = (key: string) => useDescription(key).data.value?.session;

export function useDescription(key: string) {
  return useLive(
    () => call("sessions.describe", { key }),
    (refresh) => [on("sessions.changed", ({ sessionKey }) => sessionKey === key && refresh())],
  );
}
