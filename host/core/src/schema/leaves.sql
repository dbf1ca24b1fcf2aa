
-- What a person has let a session's agents do through a plugin's tools.
CREATE TABLE leaves (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    plugin TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (session, plugin, key)
) STRICT, WITHOUT ROWID;
