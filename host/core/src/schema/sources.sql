
CREATE TABLE sources (name TEXT PRIMARY KEY, details TEXT NOT NULL) STRICT;

-- What has been taken from a source, as JSON. Like the marks it refers to no session, so that what a
-- person deletes here does not come back.
CREATE TABLE source_receipts (
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    receipt TEXT NOT NULL,
    PRIMARY KEY (source, name)
) STRICT, WITHOUT ROWID;

-- One row for each message that has been taken: the digests of its session's key and of its id.
CREATE TABLE source_marks (
    session INTEGER NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (session, message)
) STRICT, WITHOUT ROWID;
