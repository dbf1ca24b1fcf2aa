CREATE TABLE file_edits (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    at INTEGER NOT NULL,
    is_new INTEGER NOT NULL,
    before TEXT,
    after TEXT
) STRICT;
CREATE INDEX file_edits_by_session ON file_edits (session);
