import { FilePen, Globe, ShieldQuestion, Terminal } from "lucide";
import { Diff } from "../ui/Diff";
import type { Approval, Effect, InboxItem, ProposedEdit } from "../wire/types";
import { DecisionCard, Literal } from "./DecisionCard";

const EFFECTS: Record<Effect, string> = {
  read: "It only reads.",
  write: "It changes stored data.",
  network: "It reaches the network, and can carry data out.",
  exec: "It may do anything that its plugin or agent is able to.",
};
const COMMAND_WARNING =
  "It runs with your account's rights, so it can read the operator's token and then act as you in Pegboard.";

/** A tool call, or an ACP agent's request for permission. */
export function CallCard({ approval, ...rest }: { item: InboxItem; approval: Approval; inPlace?: boolean }) {
  const { agent, tool, effect, args, deed } = approval;
  const card = { ...rest, name: tool, who: agent };
  switch (deed?.type) {
    case "command":
      return (
        <DecisionCard {...card} icon={Terminal} wants="wants to run a command" note={COMMAND_WARNING}>
          <Literal text={deed.command} />
          <p class="muted">
            In <code>{deed.folder}</code>
          </p>
        </DecisionCard>
      );
    case "fetch": {
      const lasts = deed.origin ? ` Allowing accepts ${deed.origin} for the session.` : "";
      return (
        <DecisionCard {...card} icon={Globe} wants="wants to fetch a page" note={`A URL can carry data out.${lasts}`}>
          <Literal text={deed.url} />
        </DecisionCard>
      );
    }
    case "leave":
      return (
        <DecisionCard
          {...card}
          icon={ShieldQuestion}
          wants={`wants to ${deed.text}`}
          note="Allowing lasts for the session."
        >
          <p class="muted">
            Asked by the <code>{deed.plugin}</code> plugin
          </p>
        </DecisionCard>
      );
    case "edit":
      return (
        <DecisionCard
          {...card}
          icon={FilePen}
          wants="wants to make an edit"
          note="It changes files on the gateway's machine."
        >
          {deed.edits.map(Edit)}
        </DecisionCard>
      );
    default: {
      const wants = (
        <>
          wants to run <code>{tool}</code>
        </>
      );
      return (
        <DecisionCard {...card} icon={ShieldQuestion} wants={wants} note={EFFECTS[effect]}>
          <Literal text={JSON.stringify(args, null, 2)} />
        </DecisionCard>
      );
    }
  }
}

function Edit({ path, before, after }: ProposedEdit) {
  return (
    <div class="stack">
      <code>{path}</code>
      <Diff before={before} after={after} label={`Changes to ${path}`} />
    </div>
  );
}
