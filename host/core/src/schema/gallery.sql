-- Each board's widget titles in lower case, one a line, so that a search reads no layouts.
CREATE TABLE widget_titles (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    titles TEXT NOT NULL
) STRICT;
