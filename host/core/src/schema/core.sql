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
    details TEXT,
    -- The rest repeat the above, for the indexes.
    agent TEXT NOT NULL AS (substr(key, 7, instr(substr(key, 7), ':') - 1)),
    -- Empty if no person made it.
    maker TEXT NOT NULL,
    parent TEXT,
    -- The bits of session/traits.rs.
    traits INTEGER NOT NULL,
    -- Its label and display name in lower case, one a line.
    names TEXT NOT NULL,
    worked_until INTEGER
) STRICT;
-- Each person has labels of their own, so that a clash tells nobody of another's. What nobody made is the operator's.
CREATE UNIQUE INDEX sessions_by_label ON sessions (label, coalesce(details ->> 'created_by', 'operator'))
    WHERE label IS NOT NULL;
-- It holds all that a search looks at.
CREATE INDEX sessions_in_order ON sessions (traits, pinned_at, updated_at, id, key, names, maker);
CREATE INDEX sessions_by_maker ON sessions (maker, traits, pinned_at, updated_at);
CREATE INDEX sessions_by_parent ON sessions (parent, traits, pinned_at, updated_at) WHERE parent IS NOT NULL;
CREATE INDEX sessions_by_work ON sessions (worked_until, traits, maker) WHERE worked_until IS NOT NULL;

-- Kept by triggers, so that a page of the list never counts every row.
CREATE TABLE session_counts (
    maker TEXT NOT NULL,
    agent TEXT NOT NULL,
    traits INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (maker, agent, traits)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN
    INSERT INTO session_counts VALUES (new.maker, new.agent, new.traits, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN
    UPDATE session_counts SET count = count - 1 WHERE (maker, agent, traits) = (old.maker, old.agent, old.traits);
END;
CREATE TRIGGER session_changed AFTER UPDATE ON sessions WHEN (old.maker, old.traits) != (new.maker, new.traits) BEGIN
    UPDATE session_counts SET count = count - 1 WHERE (maker, agent, traits) = (old.maker, old.agent, old.traits);
    INSERT INTO session_counts VALUES (new.maker, new.agent, new.traits, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER none_left AFTER UPDATE ON session_counts WHEN new.count = 0 BEGIN
    DELETE FROM session_counts WHERE (maker, agent, traits) = (new.maker, new.agent, new.traits);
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
