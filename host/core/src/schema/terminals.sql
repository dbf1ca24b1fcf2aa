-- It has a row while an administrator has terminals switched on.
CREATE TABLE terminal_switch (is_on INTEGER PRIMARY KEY CHECK (is_on = 1)) STRICT;
