// What a person can do from the Agents page.
import { MAIN_SESSION, navigate, sessionPath } from "../app/router";
import { nameOf } from "../sessions/actions";
import { ask } from "../ui/Dialog";
import { Field } from "../ui/Form";
import { toast } from "../ui/toast";
import { call } from "../wire/connection";
import { isAdmin, mayEdit } from "../wire/rights";
import type { AgentCard } from "../wire/types";

const WIDGET = { name: "agents-at-work", title: "Agents", kind: "session:agents" };

export function steer({ key, title }: AgentCard) {
  return ask(`Steer “${title}”`, {
    submit: "Send",
    onSubmit: (text) => call("chat.send", { sessionKey: key, message: text("message"), queueMode: "steer" }),
    children: (
      <Field label="Message" hint="The agent reads it before its next step.">
        <input name="message" autocomplete="off" required />
      </Field>
    ),
  });
}

export const stop = ({ key }: AgentCard) => call("chat.abort", { sessionKey: key });

export const canRunAgain = ({ isGone, taskEvent, jobId, source }: AgentCard) =>
  !isGone && taskEvent !== undefined && (jobId && !source ? isAdmin : mayEdit).value;

export async function runAgain({ key, jobId, source, taskEvent = 0 }: AgentCard) {
  if (jobId && !source) return call("cron.run", { id: jobId });
  const { text = "", images = [] } = await call("events.get", { id: taskEvent });
  const attachments = images.map((url) => {
    const [mimeType = "", content = ""] = url.slice("data:".length).split(";base64,");
    return { mimeType, content };
  });
  return call("chat.send", { sessionKey: key, message: text, attachments });
}

export function chooseStall(minutes: number) {
  return ask("When is an agent stalled?", {
    submit: "Save",
    onSubmit: (text) => call("agents.stall.set", { minutes: text("minutes") ? Number(text("minutes")) : undefined }),
    children: (
      <Field
        label="Minutes without activity"
        hint="Tool calls and streamed words are activity. A stalled agent is flagged, never stopped. Leave it empty for the default."
      >
        <input name="minutes" type="number" min={0} max={10080} step="any" defaultValue={String(minutes)} />
      </Field>
    ),
  });
}

export async function pin(excludeCron: boolean) {
  const { sessions } = await call("sessions.list", { excludeSubagents: true, excludeCron: true });
  const put = async (sessionKey: string) => {
    const { name, title, kind } = WIDGET;
    const content = { kind: "plugin", pluginKind: kind, props: { excludeCron } } as const;
    const { widgets } = await call("board.widget.put", {
      sessionKey,
      name,
      title,
      content,
      placement: { size: "full" },
    });
    const { grantState, revision = 0, instanceId = "" } = widgets.find((widget) => widget.name === name) ?? {};
    if (grantState === "pending") {
      await call("board.widget.grant", { sessionKey, name, revision, instanceId, decision: "granted" });
    }
    toast("Pinned to the dashboard.", false, { label: "Open", run: () => navigate(sessionPath(sessionKey, "shown")) });
  };
  return ask("Pin to a dashboard", {
    submit: "Pin",
    onSubmit: (text) => put(text("session")),
    children: (
      <Field label="Dashboard" hint="The widget may read what all your agents are working on, and nothing else.">
        <select name="session">
          {sessions.map((session) => (
            <option value={session.key} selected={session.key === MAIN_SESSION}>
              {nameOf(session)}
            </option>
          ))}
        </select>
      </Field>
    ),
  });
}
