import { isShowing } from "../app/router";
import { toast } from "../ui/toast";
import { on } from "../wire/connection";

on("session.notice", ({ sessionKey, kind, delivered, text }) => {
  if (kind === "prompt" && !delivered && isShowing(sessionKey)) toast(`Prompt for the agent: ${text}`);
});
