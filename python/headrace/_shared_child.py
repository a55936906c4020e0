"""One engine process for all prepared transforms, whose objects live too long to borrow one each."""

from __future__ import annotations

import os
import threading
from typing import Any

from ._child import Bytes, Child
from ._errors import HeadraceTransformError

_lock = threading.Lock()
_child: Child | None = None
_unwanted: list[tuple[Child, int]] = []
"""Handles to close at the next call, since a finaliser may run in the middle of one."""


def _current() -> Child:
    global _child
    if _child is None or not _child.alive:
        _child = Child()
    while _unwanted:
        owner, number = _unwanted.pop()
        if owner is _child:
            owner.call("close", {"handle": number})
    return _child


def call(method: str, params: dict[str, Any], body: Bytes = b"") -> tuple[Any, memoryview]:
    with _lock:
        return _current().call(method, params, body)


class Handle:
    """An object in the engine."""

    _owner: Child | None = None

    def __init__(self, method: str, params: dict[str, Any], body: Bytes) -> None:
        with _lock:
            owner = _current()
            self._number: int = owner.call(method, params, body)[0]["handle"]
            self._owner = owner

    @property
    def lost(self) -> bool:
        """Whether the engine went away, as it does at a fork or an interrupt."""
        return self._owner is not None and not self._owner.alive

    def call(self, method: str, params: dict[str, Any], body: Bytes = b"") -> tuple[Any, memoryview]:
        with _lock:
            if self._owner is None or self._owner is not _current():
                raise HeadraceTransformError.of(112, "the object is closed, or was lost at a fork or an interrupt")
            return self._owner.call(method, {**params, "handle": self._number}, body)

    def close(self) -> None:
        self.__del__()
        with _lock:
            if _child is not None and _child.alive:
                _current()

    def __del__(self) -> None:
        if self._owner is not None:
            _unwanted.append((self._owner, self._number))
        self._owner = None


def _new_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_lock)
