-- What a person has rejected or revoked in a session. No permission mode grants it until a person does.
CREATE TABLE refusals (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- `name:` and a widget's name, `bytes:` and a digest, or an origin.
    subject TEXT NOT NULL,
    PRIMARY KEY (session, subject)
) STRICT, WITHOUT ROWID;

-- What a person last allowed under each name, for an approval to compare with once the history has forgotten it.
CREATE TABLE allowances (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    name TEXT NOT NULL,
    given TEXT NOT NULL,
    source TEXT NOT NULL,
    UNIQUE (session, name)
) STRICT;
