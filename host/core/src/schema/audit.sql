-- It refers to no other table, so an entry outlives its session, token or plugin.
CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    action TEXT NOT NULL,
    person TEXT NOT NULL,
    -- Counts this person's entries of this action.
    number INTEGER NOT NULL,
    through TEXT,
    session_key TEXT,
    text TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX audit_by_series ON audit (action, person, number);
