-- Each widget's localStorage. It outlives the widget for as long as history can bring that back.
CREATE TABLE widget_storage (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    born INTEGER NOT NULL,
    granted INTEGER NOT NULL,
    saved TEXT NOT NULL,
    UNIQUE (session, born, granted)
) STRICT;

CREATE TABLE widget_faults (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- A widget's `put_at`, or a preview's negated id.
    document INTEGER NOT NULL,
    -- The same fault as any browser words it.
    identity TEXT NOT NULL,
    fault TEXT NOT NULL,
    UNIQUE (session, document, identity)
) STRICT;
