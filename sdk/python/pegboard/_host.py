"""The imports of wit/. componentize-py writes their bindings during the build."""

from importlib import import_module
from types import SimpleNamespace

INTERFACES = "boards browser changes clock http log mcp nodes random scratch settings storage timers turns types"

host = SimpleNamespace(**{name: import_module(f"wit_world.imports.{name}") for name in INTERFACES.split()})
