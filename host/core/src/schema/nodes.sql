
-- The devices that have connected as nodes: what each declares, and what was approved.
CREATE TABLE nodes (node_id TEXT PRIMARY KEY, details TEXT NOT NULL) STRICT, WITHOUT ROWID;
