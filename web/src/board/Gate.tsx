import { Globe, PlugZap, ShieldQuestion, ShieldX } from "lucide";
import { Link, pluginPath } from "../app/router";
import { GrantReview } from "../approvals/GrantReview";
import { Button } from "../ui/Button";
import { Emblem } from "../ui/Icon";
import { Placeholder } from "../ui/Placeholder";
import { attempt } from "../ui/toast";
import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import { isAdmin, mayApprove, mayEdit } from "../wire/rights";
import type { Decision } from "../wire/types";
import { sharesOurHost } from "./sites";
import { quotedTitle, type WidgetProps } from "./store";

/** Says why a widget does not run, and offers what would let it. */
export function Gate({ board, widget }: WidgetProps) {
  const { sessionKey } = board;
  const { view, name, revision, instanceId } = widget;
  const rights = widget.asks ?? widget.declaredSummary;
  const change = (work: Promise<unknown>) => attempt(work.then(board.snapshot.refresh));
  const decide = (decision: Decision) =>
    change(call("board.widget.grant", { sessionKey, name, decision, revision, instanceId }));

  if (view?.type === "unavailable") {
    return (
      <Placeholder
        icon={PlugZap}
        title="This widget is unavailable"
        text={isAdmin.value ? view.reason : `${view.reason} An administrator can change that.`}
      >
        {isAdmin.value && <Enable pluginId={view.pluginId} />}
      </Placeholder>
    );
  }
  if (view?.type === "site" && sharesOurHost(view.url)) {
    const text = "It has the same host name as Pegboard, so it opens only in a tab of its own.";
    return <Placeholder icon={Globe} title="This website cannot be shown here" text={text} />;
  }
  if (widget.grantState === "pending" || widget.revoked) {
    const title = quotedTitle(widget);
    return (
      <div class="grant-request stack">
        <div class="row">
          <Emblem of={widget.revoked ? ShieldX : ShieldQuestion} tone={widget.revoked ? undefined : "warn"} />
          <div class="grow">
            <h3>{widget.revoked ? `The access of ${title} was revoked` : `${title} asks for access`}</h3>
            <p class="muted">It does not run until {mayApprove.value ? "you allow" : "someone allows"} it to:</p>
          </div>
        </div>
        <GrantReview sessionKey={sessionKey} name={name} asks={rights ?? []}>
          {mayApprove.value && (
            <>
              <Button class={widget.revoked ? "" : "primary"} onClick={() => decide("granted")}>
                {widget.revoked ? "Allow again" : "Allow"}
              </Button>
              {!widget.revoked && <Button onClick={() => decide("rejected")}>Reject</Button>}
            </>
          )}
        </GrantReview>
      </div>
    );
  }
  const origin = view?.type === "site" ? view.origin : view?.type === "stream" && view.awaits;
  if (origin && view && "url" in view && widget.grantState !== "rejected") {
    const whose = view.type === "site" ? "Your" : "The gateway’s";
    const text = `${whose} browser will load ${view.url}. You are asked once for each site in a session.`;
    return (
      <Placeholder icon={Globe} tone="accent" title={`Show ${new URL(origin).host}?`} text={text}>
        {mayApprove.value && (
          <Button class="primary" onClick={() => change(call("board.origin.accept", { sessionKey, origin }))}>
            Show website
          </Button>
        )}
      </Placeholder>
    );
  }
  const text = widget.grantReason ?? "It does not run. The agent can ask again by saving it anew.";
  return (
    <Placeholder icon={ShieldX} title="Access was rejected" text={text} rights={rights}>
      {mayEdit.value && <Button onClick={() => board.remove(widget)}>Remove</Button>}
    </Placeholder>
  );
}

function Enable({ pluginId }: { pluginId: string }) {
  const list = useLive(
    () => call("plugins.list", {}),
    (refresh) => [on("plugins.changed", refresh)],
  );
  if (!list.data.value) return null;
  const plugin = list.data.value.plugins.find(({ id }) => id === pluginId);
  return (
    <>
      {(plugin?.state === "disabled" || plugin?.state === "paused") && (
        <Button class="primary" onClick={() => attempt(call("plugins.setEnabled", { pluginId, enabled: true }))}>
          Enable
        </Button>
      )}
      <Link class="button" href={plugin ? pluginPath(pluginId) : "/plugins"}>
        Open Plugins
      </Link>
    </>
  );
}
