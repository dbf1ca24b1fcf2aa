"""The paired nodes, such as desktop panels. Needs their commands in plugin.toml: `nodes = ["canvas.present"]`."""

import json
from typing import Any

from ._host import host
from ._shapes import dump
from ._types import asking


@asking()
def paired() -> list[dict[str, Any]]:
    """Those that declare any of the plugin's commands."""
    return list(json.loads(host.nodes.paired()))


@asking()
def invoke(node_id: str, command: str, params: dict[str, Any] | None = None, session_key: str | None = None) -> Any:
    """Sends a command, and waits up to 15 s for the node's payload."""
    return json.loads(host.nodes.invoke(node_id, command, dump(params or {}), session_key))
