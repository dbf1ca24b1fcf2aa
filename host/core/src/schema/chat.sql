CREATE TABLE messages (
    -- Never reused, since the ids of events come from it.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    -- For a compaction's summary: where what it does not cover begins.
    first_kept_seq INTEGER,
    -- Which of the activity feed's filters show any of it: 1 for LLM, 2 for Tools, 4 for Errors, summed.
    filters INTEGER NOT NULL,
    message TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX messages_in_order ON messages (session, seq);
CREATE INDEX compactions ON messages (session, seq) WHERE first_kept_seq IS NOT NULL;

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    status TEXT NOT NULL,
    -- Of the message, to tell a repeated request from another with the same id.
    fingerprint BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    ended_at INTEGER,
    -- Where its messages begin.
    first_seq INTEGER,
    error TEXT,
    summary TEXT,
    -- The message and its settings as JSON, while it is queued.
    request TEXT
) STRICT;
CREATE INDEX runs_by_session ON runs (session);
CREATE INDEX runs_unfinished ON runs (session) WHERE ended_at IS NULL;

CREATE TABLE previews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    doc_id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    owner TEXT NOT NULL,
    -- For one that hosts an app, the widget that it acts as, grant included.
    widget TEXT,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX previews_by_session ON previews (session);
