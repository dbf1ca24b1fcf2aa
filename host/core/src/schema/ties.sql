-- How many of a board's widgets each plugin owns or is named by, so that a plugin's are found without reading layouts.
CREATE TABLE board_ties (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    plugin TEXT NOT NULL,
    widgets INTEGER NOT NULL,
    has_unchecked INTEGER NOT NULL,
    PRIMARY KEY (session, plugin)
) STRICT, WITHOUT ROWID;
CREATE INDEX board_ties_by_plugin ON board_ties (plugin, session, widgets);
CREATE INDEX board_ties_unchecked ON board_ties (session) WHERE has_unchecked;
