import { counted } from "../ui/words";
import type { CapStatus, UsageStatus } from "../wire/types";
import { Meter } from "./Breakdown";
import { dollars } from "./money";

const NEARLY = 0.8;

export function Caps({ status: { caps, timeZone } }: { status: UsageStatus }) {
  return (
    <section class="panel stack usage-card" aria-label="Caps">
      <div>
        <h2>Caps</h2>
        <p class="muted">A call that would pass one is refused before it is sent. Days follow {timeZone}.</p>
      </div>
      <ul class="stack">
        {caps.map((cap) => (
          <Cap key={cap.name} {...cap} />
        ))}
        {caps.length === 0 && (
          <li>
            <p class="muted">
              None is set. Add one, such as <code>daily_usd = 5</code> or <code>session_tokens = 2000000</code>, under{" "}
              <code>[usage]</code> in config.toml.
            </p>
          </li>
        )}
      </ul>
    </section>
  );
}

function Cap({ period, unit, limit, used }: CapStatus) {
  const show = (amount: number) => (unit === "usd" ? dollars(amount * 1e9) : counted(amount, "token"));
  const share = used === undefined ? undefined : used >= limit ? 1 : used / limit;
  return (
    <li class="stack usage-cap">
      <div class="row wrap">
        <strong class="grow">{period === "daily" ? "Each day" : "Each session, with its subagents"}</strong>
        {share === 1 && (
          <span class="badge" data-tone="danger">
            Reached
          </span>
        )}
        <span>{used === undefined ? show(limit) : `${show(used)} of ${show(limit)}`}</span>
      </div>
      {share !== undefined && (
        <Meter share={share} tone={share === 1 ? "danger" : share > NEARLY ? "warn" : undefined} />
      )}
    </li>
  );
}
