"""What the generated builders share."""

from __future__ import annotations

import datetime
import decimal
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Union

Path = Union[str, "os.PathLike[str]"]
Scalar = Union[str, int, float, bool, decimal.Decimal, datetime.date, datetime.time]
Strings = Union[str, Sequence[str]]
Numbers = Union[str, Sequence[float]]
Pairs = Union[str, Mapping[str, Any], Sequence[Any]]
Records = Union[str, Sequence[Union[str, Mapping[str, Any]]]]


class Step(TypedDict):
    """A step of a JSON plan."""

    op: str
    args: dict[str, Any]


def build(op: str, args: dict[str, Any]) -> Step:
    return {"op": op, "args": {name: value for name, value in args.items() if value is not None}}


def merge(pairs: Pairs | None, keywords: dict[str, Scalar]) -> Pairs | None:
    """Joins the two ways to give a mapping."""
    if not keywords:
        return pairs
    if pairs is not None and not isinstance(pairs, Mapping):
        raise TypeError("keywords can only add to a mapping")
    return {**(pairs or {}), **keywords}
