"""Builds a Python function line by line. Values from a do-file reach it as data, never as source."""

from collections.abc import Callable
from functools import partial
from typing import Any


class Source:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._constants: dict[str, Any] = {}

    def let(self, expression: str) -> str:
        """Adds an assignment, and gives its name."""
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name

    def constant(self, value: Any) -> str:
        """The name under which the function sees `value`."""
        name = f"k{len(self._constants)}"
        self._constants[name] = value
        return name

    def function(self, parameters: str, opening: str, closing: str = "") -> Callable[..., Any]:
        """The lines form the block that `opening` begins. Constants are arguments, which are read fastest."""
        head = f"def run({', '.join([*self._constants, parameters])}):"
        block, namespace = (f"  {line}" for line in self.lines), dict[str, Any]()
        exec("\n".join([head, f" {opening}", *block, f" {closing}"]), namespace)
        return partial(namespace["run"], *self._constants.values())
