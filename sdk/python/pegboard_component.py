"""The component's entry: the exports of wit/, answered by what the plugin defined."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from typing import Any

import plugin
from componentize_py_types import Err  # type: ignore[import-not-found]

from pegboard import Failure, Prepared
from pegboard._define import handlers, registration, source_kinds
from pegboard._host import host
from pegboard._shapes import dump

SOURCE_FOLDER = os.path.dirname(plugin.__file__)


def entering(export: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(export)
    def enter(*given: Any) -> Any:
        # It was seeded at build time, so every call would draw the same numbers.
        if generator := sys.modules.get("random"):
            generator.seed()
        try:
            return export(*given)
        except Failure as failure:
            raise Err(host.types.Failure(failure.code, failure.message)) from None
        except Exception as error:
            host.log.crash(describe(error))
            # Raising would add the interpreter's own account of the crash to the log.
            os._exit(1)

    return enter


def describe(error: Exception) -> str:
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [
        f"src{file.removeprefix(SOURCE_FOLDER)}:{line}"
        for file, line in reversed(frames)
        if file.startswith(f"{SOURCE_FOLDER}/")
    ]
    return "\n  at ".join([f"{type(error).__name__}: {error}", *places])


def handle(role: str, name: str, values: dict[str, Any], context: str) -> Any:
    if (role, name) not in handlers:
        raise Failure("not-found", f"This plugin's {role} do not include `{name}`.")
    return handlers[role, name](values, context)


def answering(role: str) -> Callable[..., Any]:
    return entering(lambda _self, name, values, context: dump(handle(role, name, json.loads(values), context)))


def values_of(kind: str, content: str) -> dict[str, Any]:
    return {"source": content} if kind in source_kinds else json.loads(content)


def show(kind: str, content: str, context: str) -> Prepared:
    shown = handle("kinds", kind, values_of(kind, content), context)
    return shown if isinstance(shown, Prepared) else Prepared(html=shown)


def view(shown: Prepared) -> dict[str, Any]:
    if shown.tool is not None:
        return {"type": "tool", "name": shown.tool[0], "arguments": shown.tool[1]}
    if shown.stream is not None:
        return {"type": "stream", **shown.stream}
    if shown.site is not None:
        return {"type": "site", "url": shown.site}
    return {"type": "document"} if shown.report is None else {"type": "report", "report": shown.report}


class Registration:
    def register(self) -> str:
        return dump(registration)


class Kinds:
    @entering
    def prepare(self, kind: str, content: str, context: str) -> str:
        shown = show(kind, content, context)
        asked = {"reach": shown.reach, "embed": shown.embed}
        return dump({"content": shown.content, "notes": shown.notes, "view": view(shown)} | asked)

    @entering
    def render(self, kind: str, content: str, context: str) -> str:
        html = show(kind, content, context).html
        if not isinstance(html, str):
            raise Failure("failed", f"The kind `{kind}` gave no HTML.")
        return html

    @entering
    def message(self, kind: str, content: str, message: str, context: str) -> str:
        return dump(handle("messages", kind, values_of(kind, content) | {"message": json.loads(message)}, context))


class Feeds:
    read = answering("feeds")


class Actions:
    run = answering("actions")


class Tools:
    call = answering("tools")


class Plans:
    plan = answering("plans")


class Presenters:
    present = answering("presenters")


class Routes:
    handle = answering("routes")


class Methods:
    answer = answering("methods")


class Events:
    @entering
    def hear(self, event: str) -> None:
        heard = json.loads(event)
        handle("events", heard["type"], heard, "{}")
