"""The values that a plugin's functions take, return and raise."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from componentize_py_types import Err  # type: ignore[import-not-found]

Code = Literal["invalid", "not-found", "denied", "limit", "unavailable", "failed"]
Effect = Literal["read", "write", "network", "exec"]


class Failure(Exception):
    """Raise it to refuse a call. Any other exception is a crash, and repeated crashes pause the plugin."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


@contextmanager
def asking() -> Iterator[None]:
    """Raises the gateway's refusal as a `Failure`."""
    try:
        yield
    except Err as refusal:
        raise Failure(refusal.value.code, refusal.value.message) from None


@dataclass
class Context:
    """Who is asking. Annotate any argument with it. A feed's is empty unless the feed is `per_widget`."""

    session_key: str | None = None
    widget: str | None = None
    caller: str | None = None
    granted: dict[str, list[str]] = field(default_factory=dict)
    admin: bool = False
    """The caller is an administrator, or an agent that acts for one."""
    read_only: bool = False
    """The viewer of a `stream` may look at the session, but not change it."""
    text_only: bool = False
    """Nothing will display a `$show` in this tool's answer."""
    plan: dict[str, Any] | None = None
    """What the tool's `@plan` function answered for this call."""


@dataclass
class Prepared:
    """How a widget is shown: give one of `html`, `report`, `site` and `stream`. A plain string is short for `html`."""

    html: str | None = None
    report: dict[str, Any] | None = None
    site: str | None = None
    stream: dict[str, str] | None = None
    """A browser tab, which the kind's `@message` function names: `{}`, or `{"url": …}`."""
    content: str | None = None
    """Stored instead of what the author gave: props as JSON, or source text."""
    notes: list[str] = field(default_factory=list)
    """Tell the author what was repaired."""
    reach: dict[str, list[str]] = field(default_factory=dict)
    """`netOrigins` and `tools`, which need a grant."""
    embed: dict[str, list[str]] | None = None
    """For a document that hosts someone else's app: `asks`, `connect`, `resources`, `frames` and `bases`."""
    tool: tuple[str, dict[str, Any]] | None = None
    """In place of a view: the name and arguments of the tool whose `$show` a put stores."""


@dataclass
class RouteResponse:
    body: str
    status: int = 200
    content_type: str = "text/plain; charset=utf-8"
