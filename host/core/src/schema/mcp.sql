-- The MCP servers that were added on the page.
CREATE TABLE mcp_servers (
    name TEXT PRIMARY KEY,
    spec TEXT NOT NULL
) STRICT, WITHOUT ROWID;
