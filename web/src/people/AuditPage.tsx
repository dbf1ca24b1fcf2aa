import "./people.css";
import { useSignal } from "@preact/signals";
import { Page } from "../app/Page";
import { Link, sessionPath } from "../app/router";
import { nameByKey } from "../sessions/names";
import { Button } from "../ui/Button";
import { Pending } from "../ui/Pending";
import { SearchField } from "../ui/SearchField";
import { Time } from "../ui/Time";
import { call } from "../wire/connection";
import { every, useLive } from "../wire/live";
import type { AuditEntry } from "../wire/types";

const REREAD_MS = 5000;

export function AuditPage() {
  const search = useSignal("");
  /** Where each page after the first began. */
  const turns = useSignal<number[]>([]);
  const log = useLive(
    () => call("audit.list", { search: search.peek(), before: turns.peek().at(-1) }),
    (refresh) => [turns.subscribe(refresh), every(REREAD_MS, refresh)],
  );
  const { entries, hasMore } = log.data.value ?? {};
  const last = entries?.at(-1);
  const narrow = (text: string) => {
    search.value = text;
    turns.value = [];
  };
  return (
    <Page title="Audit log" place={turns.value.length}>
      <div class="stack">
        <p class="muted">Every grant, approval, install and sign-in, the latest first.</p>
        <SearchField
          label="Search"
          placeholder="A person, a session or an action"
          value={search.value}
          onInput={narrow}
        />
        <Pending of={log} />
        {entries && (
          <ol class="panel panel-rows audit" aria-label="Entries">
            {entries.length === 0 && <li class="muted">No entry matches.</li>}
            {entries.map((entry) => (
              <Row key={entry.id} {...entry} />
            ))}
          </ol>
        )}
        <div class="row">
          {turns.value.length > 0 && <Button onClick={() => (turns.value = turns.value.slice(0, -1))}>Newer</Button>}
          {hasMore && last && <Button onClick={() => (turns.value = [...turns.value, last.id])}>Older</Button>}
        </div>
      </div>
    </Page>
  );
}

function Row({ at, action, person, through, sessionKey, text }: AuditEntry) {
  const isNo = /\.(rejected|refused|revoked|removed)$/.test(action);
  return (
    <li>
      <p>{text}</p>
      <p class="row wrap muted">
        <span class="badge" data-tone={isNo ? "warn" : undefined}>
          {action}
        </span>
        <span>
          <Time at={at} /> · {person || "A stranger"}
          {through && `, through ${through}`}
          {sessionKey && (
            <>
              {" · "}
              <Link href={sessionPath(sessionKey)}>{nameByKey(sessionKey)}</Link>
            </>
          )}
        </span>
      </p>
    </li>
  );
}
