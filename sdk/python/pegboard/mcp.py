"""The MCP servers that the operator has configured. Needs `mcp = true` in plugin.toml."""

import json
from typing import Any

from ._host import host
from ._shapes import dump
from ._types import asking


@asking()
def servers(*, start: bool = False) -> list[dict[str, Any]]:
    """With `start`, they all start side by side. `mcp-changed` follows as each comes up."""
    return list(json.loads(host.mcp.servers(start)))


@asking()
def request(server: str, method: str, params: dict[str, Any] | None = None) -> Any:
    """Sends a request such as `tools/call` or `resources/read`, starting the server if it must."""
    return json.loads(host.mcp.request(server, method, dump(params or {})))
