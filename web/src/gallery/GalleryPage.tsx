import "./gallery.css";
import { ChevronLeft, ChevronRight, LayoutGrid, SearchX, TriangleAlert } from "lucide";
import { useLayoutEffect } from "preact/hooks";
import { Page } from "../app/Page";
import { Link, sessionPath } from "../app/router";
import { createSession, nameOf } from "../sessions/actions";
import { RunDot } from "../sessions/RunStatus";
import { Button, IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { EmptyList } from "../ui/Placeholder";
import { SearchField } from "../ui/SearchField";
import { Time } from "../ui/Time";
import { counted } from "../ui/words";
import { reconnectNow, status } from "../wire/connection";
import { mayEdit } from "../wire/rights";
import type { BoardOrder, BoardSummary } from "../wire/types";
import { followListing, listing, narrow, PAGE, query } from "./listing";
import { Miniature } from "./Miniature";

export function GalleryPage() {
  useLayoutEffect(followListing, []);
  const page = listing.data.value;
  const problem = status.value === "offline" ? "The gateway is not connected." : listing.error.value;
  const retry = () => (status.value === "offline" ? reconnectNow() : listing.refresh());
  return (
    <Page
      title="Dashboards"
      class="gallery"
      place={page?.asked.offset}
      actions={
        <span class="muted" role="status">
          {page && counted(page.totalCount, "board")}
        </span>
      }
    >
      <Filters authors={page?.authors ?? []} />
      {problem && (
        <div class="problem row" data-tone="warn" role="alert">
          <Icon of={TriangleAlert} />
          <p class="grow">
            {page ? "This list may be stale." : "The dashboards did not load."} {problem}
          </p>
          <Button onClick={retry}>Retry</Button>
        </div>
      )}
      {page?.totalCount === 0 && <Nothing isNarrowed={!!(page.asked.search.trim() || page.asked.author)} />}
      <ul class="gallery-cards" aria-label="Dashboards" aria-busy={!page && !problem}>
        {page?.boards.map((summary) => (
          <Card key={summary.session.sessionId} {...summary} />
        ))}
        {!page && !problem && [0, 1, 2].map((key) => <li key={key} class="gallery-card panel unloaded" />)}
      </ul>
      {page && page.totalCount > PAGE && <Pager offset={page.asked.offset} total={page.totalCount} />}
    </Page>
  );
}

function Filters({ authors }: { authors: string[] }) {
  const { search, author, sort } = query.value;
  return (
    <search class="gallery-filters">
      <SearchField
        label="Search dashboards"
        placeholder="Search by session, author or widget"
        value={search}
        onInput={(search) => narrow({ search })}
      />
      <select aria-label="Author" value={author} onChange={(event) => narrow({ author: event.currentTarget.value })}>
        <option value="">All authors</option>
        {[...new Set([...authors, author])].filter(Boolean).map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <select
        aria-label="Sort by"
        value={sort}
        onChange={(event) => narrow({ sort: event.currentTarget.value as BoardOrder })}
      >
        <option value="activity">Recent activity</option>
        <option value="title">Title</option>
      </select>
    </search>
  );
}

function Card({ session, revision, tabCount, widgetCount, matches }: BoardSummary) {
  const facts = [session.createdBy, counted(widgetCount, "widget"), tabCount > 1 && counted(tabCount, "tab")];
  return (
    <li class="gallery-card panel">
      <Miniature sessionKey={session.key} revision={revision} />
      <div class="gallery-caption">
        <h2 class="row">
          <Link href={sessionPath(session.key, "shown")} class="truncate">
            {nameOf(session)}
          </Link>
          <RunDot session={session} />
          {session.source && <span class="badge">{session.source}</span>}
        </h2>
        <p class="row muted">
          <span class="grow truncate">{facts.filter(Boolean).join(" · ")}</span>
          <Time at={session.updatedAt} />
        </p>
        {matches.length > 0 && <p class="gallery-matches truncate">{matches.join(" · ")}</p>}
      </div>
    </li>
  );
}

function Nothing({ isNarrowed }: { isNarrowed: boolean }) {
  return isNarrowed ? (
    <EmptyList icon={SearchX} title="No dashboard matches" text="Try fewer words, or another author.">
      <Button onClick={() => narrow({ search: "", author: "" })}>Clear the search</Button>
    </EmptyList>
  ) : (
    <EmptyList
      icon={LayoutGrid}
      title="No dashboards yet"
      text="A session appears here once its agent has pinned a widget."
    >
      {mayEdit.value && <Button onClick={() => createSession()}>Start a session</Button>}
    </EmptyList>
  );
}

function Pager({ offset, total }: { offset: number; total: number }) {
  const end = Math.min(total, offset + PAGE);
  const turn = (by: number) => narrow({ offset: offset + by });
  return (
    <nav class="gallery-pager row" aria-label="Pages of dashboards">
      <IconButton icon={ChevronLeft} label="Previous page" disabled={offset === 0} onClick={() => turn(-PAGE)} />
      <span class="muted">
        {(offset + 1).toLocaleString()}–{end.toLocaleString()} of {total.toLocaleString()}
      </span>
      <IconButton icon={ChevronRight} label="Next page" disabled={end === total} onClick={() => turn(PAGE)} />
    </nav>
  );
}
