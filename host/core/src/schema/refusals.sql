-- What a person has rejected or revoked in a session. No permission mode grants it until a person does.
CREATE TABLE refusals (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- `name:` and a widget's name, `bytes:` and a digest, or an origin.
    subject TEXT NOT NULL,
    PRIMARY KEY (session, subject)
) STRICT, WITHOUT ROWID;
