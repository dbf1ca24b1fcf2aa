import "./sessions.css";
import { Archive, CalendarClock, GitFork, LayoutDashboard, ListFilter, Pin } from "lucide";
import { useEffect, useMemo } from "preact/hooks";
import { isShowing, Link, sessionPath } from "../app/router";
import { Button, IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/Problem";
import { SearchField } from "../ui/SearchField";
import { mayEdit } from "../wire/rights";
import type { Session } from "../wire/types";
import { nameOf } from "./actions";
import { Directory } from "./directory";
import { RunDot } from "./RunStatus";
import { SessionMenu } from "./SessionMenu";

export function SessionList() {
  const directory = useMemo(() => new Directory(), []);
  useEffect(() => directory.follow(), []);
  const { search, archived, background } = directory.filter.value;
  const listing = directory.listing.data.value;
  const heading = archived ? "Archived" : "Sessions";
  return (
    <>
      <SearchField
        label="Search sessions"
        placeholder="Filter sessions"
        icon={ListFilter}
        value={search}
        onInput={(search) => directory.narrow({ search })}
      />
      <div class="session-heading row">
        <span class="grow">{heading}</span>
        <IconButton
          icon={GitFork}
          label="Show subagents and scheduled runs"
          aria-pressed={background}
          onClick={() => directory.narrow({ background: !background })}
        />
        <IconButton
          icon={Archive}
          label="Show archived sessions"
          aria-pressed={archived}
          onClick={() => directory.narrow({ archived: !archived })}
        />
      </div>
      <div class="session-list">
        <Problem message={directory.listing.error.value} />
        <ul aria-label={heading}>
          {listing?.sessions.map((session) => (
            <Row key={session.key} session={session} />
          ))}
        </ul>
        {listing?.sessions.length === 0 && (
          <p class="muted">{search ? "No session matches." : archived ? "Nothing is archived." : "No sessions yet."}</p>
        )}
        {listing?.hasMore && (
          <Button class="quiet" onClick={() => directory.showMore()}>
            Show more
          </Button>
        )}
      </div>
    </>
  );
}

function iconOf({ pinned, classification }: Session) {
  if (pinned) return Pin;
  if (!classification) return LayoutDashboard;
  return classification === "cron" ? CalendarClock : GitFork;
}

function Row({ session }: { session: Session }) {
  const name = nameOf(session);
  return (
    <li>
      <Link href={sessionPath(session.key)} class="nav-link" current={isShowing(session.key)}>
        <Icon of={iconOf(session)} />
        <span class="truncate" title={name}>
          {name}
        </span>
        {session.source && <span class="badge source-mark">{session.source}</span>}
        <RunDot session={session} />
      </Link>
      {mayEdit.value && <SessionMenu session={session} label={`Options for session ${name}`} />}
    </li>
  );
}
