-- Loopback and private origins that an administrator has let the gateway's browser open.
CREATE TABLE private_origins (origin TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
