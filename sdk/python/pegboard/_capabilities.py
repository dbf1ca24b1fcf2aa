"""What the gateway lends. storage, scratch, timers and boards each need their line in plugin.toml."""

import json
from typing import Any

from ._host import host
from ._shapes import dump
from ._types import asking


class Log:
    """Lines for `pegboard plugin logs`."""

    def debug(self, message: object) -> None:
        host.log.write(host.log.Level.DEBUG, str(message))

    def info(self, message: object) -> None:
        host.log.write(host.log.Level.INFO, str(message))

    def warn(self, message: object) -> None:
        host.log.write(host.log.Level.WARN, str(message))

    def error(self, message: object) -> None:
        host.log.write(host.log.Level.ERROR, str(message))


class Settings:
    """The operator's values for the manifest's `[settings]`, without the secrets."""

    def get(self, key: str) -> Any:
        return json.loads(host.settings.get()).get(key)


class Clock:
    def now(self) -> int:
        """Milliseconds since the Unix epoch."""
        return int(host.clock.now())


class Random:
    def bytes(self, count: int) -> bytes:
        return bytes(host.random.bytes(count))


class Changes:
    """These take effect once the call has succeeded."""

    def feed(self, name: str, subject: str | None = None) -> None:
        """Drops a feed's cached reads and wakes the widgets that subscribe to it."""
        host.changes.feed_changed(name, subject)

    def offer_tool(self, name: str, offered: bool) -> None:
        host.changes.offer_tool(name, offered)

    @asking()
    def set_tools(self, template: str, tools: list[dict[str, Any]]) -> None:
        """Replaces the tools that a `template` tool answers for: `{name, description?, schema?, effect?, data?}`."""
        host.changes.set_tools(template, dump(tools))


class Turns:
    """Calls that take the same key run in order. A turn lasts until the call ends, or gives it back."""

    @asking()
    def take(self, key: str) -> None:
        host.turns.take(key)

    def give_back(self, key: str) -> None:
        host.turns.give_back(key)


class Keyed:
    """JSON values by key."""

    def __init__(self, interface: Any) -> None:
        self._interface = interface

    @asking()
    def get(self, key: str, default: Any = None) -> Any:
        found = self._interface.get(key)
        return default if found is None else json.loads(found)

    @asking()
    def set(self, key: str, value: Any) -> None:
        self._interface.set(key, dump(value).encode())

    @asking()
    def delete(self, key: str) -> None:
        self._interface.delete(key)


class Storage(Keyed):
    """Lasting JSON values. A call's writes all land or none does."""

    @asking()
    def keys(self, prefix: str = "") -> list[str]:
        return list(self._interface.keys(prefix))


class Timers:
    """Heard by an `@event("timer")` function."""

    @asking()
    def after(self, name: str, ms: int) -> None:
        host.timers.set(name, ms, False)

    @asking()
    def every(self, name: str, ms: int) -> None:
        host.timers.set(name, ms, True)

    @asking()
    def cancel(self, name: str) -> None:
        host.timers.cancel(name)


class Boards:
    """The widgets of this plugin's own kinds."""

    @asking()
    def widgets(self) -> list[dict[str, Any]]:
        return list(json.loads(host.boards.widgets()))

    @asking()
    def session(self, session_key: str) -> Any:
        """`{id, resets, widgets}`, or None."""
        return json.loads(host.boards.session(session_key))

    @asking()
    def notify(self, session_key: str, widget: str, payload: Any) -> None:
        """Leaves a notice for the session's agent."""
        host.boards.notify(session_key, widget, dump(payload))


log = Log()
settings = Settings()
clock = Clock()
random = Random()
changes = Changes()
turns = Turns()
storage = Storage(host.storage)
scratch = Keyed(host.scratch)
timers = Timers()
boards = Boards()
