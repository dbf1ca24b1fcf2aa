-- Events are derived from `messages`. These find the messages that a filter wants without reading the others.
CREATE INDEX messages_by_arrival ON messages (session, id, filters);
CREATE INDEX messages_with_tools ON messages (id) WHERE filters & 2;
CREATE INDEX messages_with_errors ON messages (id) WHERE filters & 4;

-- What a session's messages add up to, as they are written.
CREATE TABLE tallies (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    messages INTEGER NOT NULL,
    events INTEGER NOT NULL,
    llm_calls INTEGER NOT NULL,
    tool_calls INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    cost REAL NOT NULL,
    unpriced_calls INTEGER NOT NULL,
    -- Its task, plan and latest step, as JSON.
    progress TEXT NOT NULL,
    -- Its session's, which is gone by the time that a deletion reaches this row.
    maker TEXT NOT NULL
) STRICT;

-- It holds no text, only the ids of events. `tags` names each one's session and filters.
CREATE VIRTUAL TABLE event_words USING fts5 (
    words, tags, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
-- The index follows behind the writes. It has taken in the messages up to this one.
CREATE TABLE indexed_to (message INTEGER NOT NULL) STRICT;
INSERT INTO indexed_to VALUES (0);
-- Deleted messages that the index has yet to drop. A search passes over them.
CREATE TABLE to_unindex (message INTEGER PRIMARY KEY) STRICT;
CREATE TRIGGER message_deleted AFTER DELETE ON messages WHEN old.id <= (SELECT message FROM indexed_to) BEGIN
    INSERT INTO to_unindex VALUES (old.id);
END;

-- The cards of sessions that were deleted or reset, kept for a day after their work ended.
CREATE TABLE kept_cards (key TEXT PRIMARY KEY, ended_at INTEGER NOT NULL, card TEXT NOT NULL, maker TEXT) STRICT;
CREATE INDEX kept_cards_by_age ON kept_cards (ended_at);

-- One row, once a person has chosen a time other than config.toml's.
CREATE TABLE stall_choice (minutes REAL NOT NULL) STRICT;
