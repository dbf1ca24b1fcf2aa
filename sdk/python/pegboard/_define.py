"""The decorators that say what a plugin offers."""

import inspect
import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeVar

from ._shapes import arguments, camel_case, fields_of, load, object_schema
from ._types import Context, Effect

Function = TypeVar("Function", bound=Callable[..., Any])


class Decorator(Protocol):
    def __call__(self, function: Function, /) -> Function: ...


registration: dict[str, list[Any]] = defaultdict(list)
handlers: dict[tuple[str, str], "Handler"] = {}
source_kinds: set[str] = set()


class Handler:
    """A function whose arguments are filled by name."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"{function.__name__} cannot be async: capabilities are plain calls")
        self.function = function
        every = fields_of(function)
        self.contexts = [field.name for field in every if field.hint is Context]
        self.fields = [field for field in every if field.hint is not Context]

    def __call__(self, values: dict[str, Any], context: str) -> Any:
        who = {name: load(Context, json.loads(context)) for name in self.contexts}
        return self.function(**arguments(self.fields, values), **who)


def _handle(role: str, name: str, function: Callable[..., Any]) -> Handler:
    if (role, name) in handlers:
        raise ValueError(f"{role}: {name!r} is defined twice")
    handlers[role, name] = Handler(function)
    return handlers[role, name]


def _offer(role: str, name: str | None, *, has_schema: bool = True, **options: Any) -> Decorator:
    def decorate(function: Function) -> Function:
        own = name or function.__name__
        handler = _handle(role, own, function)
        entry: dict[str, Any] = {"name": own, "description": inspect.getdoc(function) or ""}
        if has_schema:
            entry["schema"] = object_schema(handler.fields)
        if role == "kinds":
            entry["label"] = own.replace("_", " ").capitalize()
            source_kinds.update([] if has_schema else [own])
        given = {camel_case(key): value for key, value in options.items() if value is not None}
        registration[role].append(entry | given)
        return function

    return decorate


def feed(
    *, name: str | None = None, subject: str | None = None, cache_ms: int | None = None, per_widget: bool = False
) -> Decorator:
    """Data for widgets, which know it as `<plugin>.<name>`. It may read storage but not write it."""
    return _offer("feeds", name, subject=subject, cache_ms=cache_ms, per_widget=per_widget)


def action(*, name: str | None = None, subject: str | None = None) -> Decorator:
    """Something that widgets can do."""
    return _offer("actions", name, subject=subject)


def tool(*, name: str | None = None, effect: Effect | None = None, template: bool = False) -> Decorator:
    """A tool for agents. A string answer is plain text. A template answers for those of `changes.set_tools`."""
    return _offer("tools", name, effect=effect, template=template)


def method(*, scope: str, name: str | None = None) -> Decorator:
    """An RPC, `<plugin>.<name>`, for clients that hold `scope`."""
    return _offer("methods", name, scope=scope)


def presenter(*, name: str | None = None, effect: Effect | None = None) -> Decorator:
    """A `show_widget` target. It takes any of `title`, `kind`, `content` and `path`."""
    return _offer("presenters", name, has_schema=False, effect=effect)


def kind(
    *,
    name: str | None = None,
    label: str | None = None,
    effect: Effect | None = None,
    wire_name: str | None = None,
    panel: str | None = None,
    source: bool = False,
) -> Decorator:
    """A widget kind. It takes its props, or with `source=True` its text as `source`."""
    given = "source" if source else "props"
    return _offer(
        "kinds", name, has_schema=not source, input=given, label=label, effect=effect, wire_name=wire_name, panel=panel
    )


def _answer(role: str, name: str, entry: Any) -> Decorator:
    def decorate(function: Function) -> Function:
        _handle(role, name, function)
        if entry is not None:
            registration[role].append(entry)
        return function

    return decorate


def message(*, kind: str) -> Decorator:
    """Answers `openclaw.plugin.send`. It takes `message`, and any of the kind's own arguments."""
    return _answer("messages", kind, None)


def plan(*, tool: str) -> Decorator:
    """Says what one call of a tool defined above would do: `{effect?, urls?, leaves?, note?}`."""
    entries = [entry for entry in registration["tools"] if entry["name"] == tool]
    if not entries:
        raise ValueError(f"no tool is named {tool!r}; define it before its plan")
    entries[0]["planned"] = True
    return _answer("plans", tool, None)


def route(*, path: str, scope: str) -> Decorator:
    """Answers at `/plugins/<plugin>/api/<path>`. It takes any of `method`, `path`, `query` and `body`."""
    return _answer("routes", path, {"path": path, "scope": scope})


Event = Literal[
    "timer",
    "widget-removed",
    "widget-replaced",
    "session-reset",
    "session-deleted",
    "mcp-changed",
    "enabled",
    "disabling",
]


def event(name: Event) -> Decorator:
    """Hears an event. It takes any of the event's fields: `name`, `session_key`, `widget`."""
    return _answer("events", name, name)


def assets(path: str) -> None:
    """Serves `assets/` at one more path, such as `/__openclaw__/name/`."""
    registration["assets"].append({"path": path})
