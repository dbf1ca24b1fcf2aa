-- The model calls in progress, each with an estimate as JSON. What a killed gateway left here joins the ledger.
CREATE TABLE open_calls (id TEXT PRIMARY KEY, call TEXT NOT NULL) STRICT, WITHOUT ROWID;
