"""Tabs in a Chromium that the gateway owns. Needs `browser = true` in plugin.toml; wit/browser.wit has the rules."""

import json
from typing import Any

from componentize_py_types import Err  # type: ignore[import-not-found]

from ._host import host
from ._shapes import dump
from ._types import Failure, asking

PATIENCE_MS = 10_000


@asking()
def open(tab: str, *, url: str | None = None, profile: str | None = None) -> dict[str, Any]:
    """The tab of this name, opened first if need be. Without a profile it has an empty context of its own."""
    return dict(json.loads(host.browser.open(tab, dump({"url": url, "profile": profile}))))


@asking()
def close(tab: str) -> None:
    host.browser.close(tab)


@asking()
def tabs() -> list[dict[str, Any]]:
    """Starts nothing."""
    return list(json.loads(host.browser.tabs()))


@asking()
def send(tab: str, commands: list[dict[str, Any]], timeout_ms: int = PATIENCE_MS) -> list[dict[str, Any]]:
    """Sends each `{method, params?, session?}` without waiting between them, and gives `{result}` or `{error}`."""
    sent = [host.browser.Command(it["method"], dump(it.get("params", {})), it.get("session")) for it in commands]
    answers = host.browser.send(tab, sent, timeout_ms)
    return [{"error": it.value} if isinstance(it, Err) else {"result": json.loads(it.value)} for it in answers]


def call(tab: str, method: str, params: dict[str, Any] | None = None) -> Any:
    """Sends one command, and raises its error."""
    [answer] = send(tab, [{"method": method, "params": params or {}}])
    if "error" in answer:
        raise Failure("failed", answer["error"])
    return answer["result"]


@asking()
def settle(tab: str, timeout_ms: int = PATIENCE_MS) -> dict[str, Any]:
    """Waits until the page has loaded or shows a dialog, or the time is up."""
    return dict(json.loads(host.browser.settle(tab, timeout_ms)))


@asking()
def events(tab: str, after: int, methods: list[str], timeout_ms: int = PATIENCE_MS) -> list[dict[str, Any]]:
    """Waits for events of these methods after a tab's `cursor`. There are none if the time is up."""
    return list(json.loads(host.browser.events(tab, after, methods, timeout_ms)))


@asking()
def view_changed(session_key: str, widget: str | None = None) -> None:
    """Has the viewers of a widget, or of the whole session, ask again once the call has succeeded."""
    host.browser.view_changed(session_key, widget)
