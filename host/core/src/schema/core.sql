CREATE TABLE sessions (
    -- Never reused, so a ticket cannot outlive its session into another.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    uuid TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    pinned_at INTEGER,
    archived_at INTEGER,
    has_board INTEGER NOT NULL DEFAULT 0,
    label TEXT,
    -- The fields that most sessions leave unset, as JSON.
    details TEXT
) STRICT;
-- Each person has labels of their own, so that a clash tells nobody of another's. What nobody made is the operator's.
CREATE UNIQUE INDEX sessions_by_label ON sessions (label, coalesce(details ->> 'created_by', 'operator'))
    WHERE label IS NOT NULL;
CREATE INDEX sessions_by_maker ON sessions (details ->> 'created_by');
CREATE INDEX sessions_in_order ON sessions (archived_at IS NULL, pinned_at, updated_at);

-- Kept by triggers, so that a page of the list never counts every row.
CREATE TABLE session_counts (archived INTEGER PRIMARY KEY, count INTEGER NOT NULL) STRICT;
INSERT INTO session_counts VALUES (0, 0), (1, 0);
CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN
    UPDATE session_counts SET count = count + 1 WHERE archived = (new.archived_at IS NOT NULL);
END;
CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN
    UPDATE session_counts SET count = count - 1 WHERE archived = (old.archived_at IS NOT NULL);
END;
CREATE TRIGGER session_archived AFTER UPDATE OF archived_at ON sessions BEGIN
    UPDATE session_counts SET count = count - 1 WHERE archived = (old.archived_at IS NOT NULL);
    UPDATE session_counts SET count = count + 1 WHERE archived = (new.archived_at IS NOT NULL);
END;

CREATE TABLE boards (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    history_count INTEGER NOT NULL,
    history_bytes INTEGER NOT NULL,
    -- Tabs and widgets as JSON. Their content is in `documents`.
    layout TEXT NOT NULL
) STRICT;

-- Each belongs to one widget, or else to the one history row that displaced it.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    report TEXT,
    body TEXT NOT NULL
) STRICT;

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    at INTEGER NOT NULL,
    by_agent INTEGER NOT NULL,
    author TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- For an undo or a redo, the revision of the change that it reverses.
    reverts INTEGER,
    is_undo INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    -- A JSON array of the documents that this change took off the board.
    displaced TEXT NOT NULL,
    layout_before TEXT NOT NULL
) STRICT;
CREATE INDEX history_by_board ON history (session);
CREATE TRIGGER history_forgotten AFTER DELETE ON history BEGIN
    DELETE FROM documents WHERE id IN (SELECT value FROM json_each(old.displaced));
END;

CREATE TABLE accepted_origins (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    origin TEXT NOT NULL,
    PRIMARY KEY (session, origin)
) STRICT, WITHOUT ROWID;

CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    widget TEXT NOT NULL,
    is_prompt INTEGER NOT NULL,
    at INTEGER NOT NULL,
    delivered INTEGER NOT NULL DEFAULT 0,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX notices_by_session ON notices (session);

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    sha256 BLOB NOT NULL,
    -- Kind, scopes and time, as JSON.
    details TEXT NOT NULL
) STRICT;

CREATE TABLE devices (
    device_id TEXT NOT NULL,
    role TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (device_id, role)
) STRICT, WITHOUT ROWID;

-- Things that happen once in a gateway's life.
CREATE TABLE milestones (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
