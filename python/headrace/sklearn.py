"""Prepared transforms as a scikit-learn transformer."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ._frames import is_frame
from ._shared_child import call
from ._tables import Schema, Table, column_of, names_of
from ._transform import TransformRecipe

__all__ = ["Preprocessor"]

# The caller's own data is in memory already, so only the limits on categories stay.
_LIMITS = dict.fromkeys(
    ["max_steps", "max_recipe_bytes", "max_resident_state_bytes", "max_allocation_bytes"]
    + ["max_analyzer_rows", "max_analyzer_input_bytes", "max_apply_rows", "max_apply_input_bytes"],
    2**53 - 1,
)


class Preprocessor(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Imputes, scales and encodes columns in one pass. Columns keep their order, and other numbers pass through.

    A column is named by its name in a data frame, or by its position.

    impute: "mean", "median", "mode", "zero" or "constant" for every column that is not encoded, or a mapping from
        columns to those. An encoded column takes "mode" or "constant".
    scale: "standard" or "minmax" for every column that is not encoded, or a mapping from columns to those.
    onehot, label: the columns to encode.
    unknown: what an unseen category gives: "error", "other" for one more category, or "ignore" for -1 or all zeros.
    fill_value: the constant, or a mapping from columns to theirs.
    categories: a mapping from encoded columns to their fixed categories, which are numbered in rising order.
    recipe: a JSON recipe, in place of all the above.

    After `fit`, `plan_` is the `TransformPlan`.
    """

    def __init__(
        self,
        *,
        impute: str | Mapping[Any, str] | None = None,
        scale: str | Mapping[Any, str] | None = None,
        onehot: Sequence[str | int] = (),
        label: Sequence[str | int] = (),
        unknown: str = "error",
        fill_value: Any = None,
        categories: Mapping[Any, Sequence[Any]] | None = None,
        recipe: str | Mapping[str, Any] | None = None,
    ) -> None:
        self.impute = impute
        self.scale = scale
        self.onehot = onehot
        self.label = label
        self.unknown = unknown
        self.fill_value = fill_value
        self.categories = categories
        self.recipe = recipe

    def fit(self, X: Any, y: Any = None) -> Preprocessor:
        X = self._checked(X, reset=True)
        names = [str(name) for name in names_of(X)] if is_frame(X) else [f"x{i}" for i in range(X.shape[1])]
        columns = [column_of(X, name) for name in names] if is_frame(X) else list(X.T)
        schema = [{"id": name, "dtype": _dtype_of(column)} for name, column in zip(names, columns)]
        if self.recipe is None:
            steps = self._steps(schema)
            for step, column in zip(steps, columns):
                if step["encode"]:
                    _refuse_long_integers(step["column"], column)
            recipe = TransformRecipe(bytes(call("transform.recipe", {"steps": steps})[1]))
        elif self.impute or self.scale or len(self.onehot) or len(self.label) or self.categories:
            raise ValueError("recipe stands in place of impute, scale, onehot, label and categories")
        else:
            recipe = TransformRecipe.from_json(self.recipe, limits=_LIMITS)
        with recipe.analyzer(schema, limits=_LIMITS) as analyzer:
            self.plan_ = analyzer.push(X).finalize()
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        schema = json.loads(self.plan_.schema_json("input"))
        if is_frame(X):  # whose names scikit-learn has checked, or warned of
            schema = [{**field, "name": str(name)} for field, name in zip(schema, names_of(X))]
        table = Table(X, schema)
        with self.plan_.apply(limits=_LIMITS) as session:
            results = numpy.empty((table.rows, len(session._names)))
            rest = results.reshape(-1).view(numpy.uint8)

            def take(part: memoryview) -> None:
                nonlocal rest
                rest[: len(part)], rest = part, rest[len(part) :]

            session._run(table, take, 0)
        return results

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Returns the input's names, with NAME_CATEGORY for each one-hot column."""
        check_is_fitted(self)
        fitted = [field["id"] for field in json.loads(self.plan_.schema_json("input"))]
        given = fitted if input_features is None else list(input_features)
        if len(given) != len(fitted):
            raise ValueError(f"input_features should have length equal to the {len(fitted)} features of fit")
        if hasattr(self, "feature_names_in_") and given != fitted:
            raise ValueError("input_features is not equal to feature_names_in_")
        renamed = dict(zip(fitted, given))
        sources = [field["sourceId"] for field in json.loads(self.plan_.schema_json("output"))]
        names = [f"{renamed[source]}{name[len(source) :]}" for source, name in zip(sources, self.plan_._facts["names"])]
        return numpy.asarray(names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        if not is_frame(X):
            if isinstance(X, (list, tuple)):
                X = numpy.array(X, dtype=object)  # which keeps numbers beside text numbers
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _steps(self, schema: Schema) -> list[dict[str, Any]]:
        names = [field["id"] for field in schema]

        def position(column: str | int) -> int:
            if str(column) in names:
                return names.index(str(column))
            if isinstance(column, str) or not -len(names) <= column < len(names):
                raise ValueError(f"there is no column {column!r}; there are {', '.join(names)}")
            return column % len(names)

        def by_position(setting: Any, columns: Sequence[int]) -> dict[int, Any]:
            if isinstance(setting, Mapping):
                return {position(column): value for column, value in setting.items()}
            return dict.fromkeys(columns, setting)

        encode: dict[int, str] = {}
        for method, listed in (("onehot", self.onehot), ("label", self.label)):
            for column in [listed] if isinstance(listed, str) else listed:
                if encode.setdefault(position(column), method) != method:
                    raise ValueError(f"the column {column!r} is in both onehot and label")
        every = range(len(names))
        numeric = [i for i in every if i not in encode]
        impute, scale = by_position(self.impute, numeric), by_position(self.scale, numeric)
        fills, categories = by_position(self.fill_value, every), by_position(self.categories, ())
        return [
            {
                "column": name,
                "impute": impute.get(i),
                "constant": fills.get(i) if impute.get(i) == "constant" else None,
                "scale": scale.get(i),
                "encode": encode.get(i),
                "unknown": self.unknown,
                "categories": list(categories.get(i, ())),
            }
            for i, name in enumerate(names)
        ]


def _dtype_of(column: Any) -> str:
    """A column is text if its first value is."""
    if getattr(getattr(column, "dtype", None), "kind", "O") in "biuf":
        return "float64"
    values = (cell.as_py() if hasattr(cell, "as_py") else cell for cell in column)
    for cell in values:
        if isinstance(cell, (str, int)) or isinstance(cell, float) and cell == cell:
            return "string" if isinstance(cell, str) else "float64"
    return "float64"


def _refuse_long_integers(name: str, column: Any) -> None:
    if getattr(getattr(column, "dtype", None), "kind", "O") in "iu" and len(column) and abs(column).max() > 2**53:
        raise ValueError(f"the column {name!r} has too many digits for numeric categories; convert it to text")
