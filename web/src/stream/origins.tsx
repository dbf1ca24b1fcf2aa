// The loopback and private origins that the gateway's browser may open.
import { Button } from "../ui/Button";
import { showDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { attempt } from "../ui/toast";
import { call } from "../wire/connection";
import { useLive } from "../wire/live";
import type { Stream } from "./stream";

export const showAllowedOrigins = () => showDialog("Allowed private addresses", () => <AllowedOrigins />);

export function AllowButton({ stream, origin }: { stream: Stream; origin: string }) {
  const allow = async () => {
    await call("stream.origins.allow", { origin });
    stream.send({ type: "reload" });
  };
  return (
    <Button class="primary" onClick={() => attempt(allow())}>
      Allow {new URL(origin).host}
    </Button>
  );
}

function AllowedOrigins() {
  const { data, error, refresh } = useLive(() => call("stream.origins.list", {}));
  const origins = data.value?.origins;
  return (
    <>
      <p class="muted">
        Any page in the gateway’s browser can reach these, and so can any agent that uses it. Other addresses on its
        machine and private network are blocked.
      </p>
      <Problem message={error.value} />
      {origins?.length === 0 && <p class="quote">None is allowed yet.</p>}
      <ul class="stream-origins">
        {origins?.map(({ origin, inConfig }) => (
          <li key={origin} class="row">
            <code class="grow truncate">{origin}</code>
            {inConfig ? (
              <span class="badge">config.toml</span>
            ) : (
              <Button
                aria-label={`Revoke ${origin}`}
                onClick={() => attempt(call("stream.origins.revoke", { origin }).then(refresh))}
              >
                Revoke
              </Button>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}
