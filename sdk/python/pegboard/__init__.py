"""Write a Pegboard plugin as plain functions.

Descriptions come from docstrings, and JSON schemas from type annotations.
"""

from . import browser, html, http, mcp, nodes
from ._capabilities import boards, changes, clock, log, random, scratch, settings, storage, timers, turns
from ._define import action, assets, event, feed, kind, message, method, plan, presenter, route, tool
from ._types import Context, Failure, Prepared, RouteResponse

__all__ = [
    "Context",
    "Failure",
    "Prepared",
    "RouteResponse",
    "action",
    "assets",
    "boards",
    "browser",
    "changes",
    "clock",
    "event",
    "feed",
    "html",
    "http",
    "kind",
    "log",
    "mcp",
    "message",
    "method",
    "nodes",
    "plan",
    "presenter",
    "random",
    "route",
    "scratch",
    "settings",
    "storage",
    "timers",
    "tool",
    "turns",
]
