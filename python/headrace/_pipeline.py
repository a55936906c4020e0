"""Pipelines, and the ways to make and run one."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, Callable, Union

from . import _frames
from ._child import call, to_json
from ._errors import HeadraceError, PipelineError
from ._result import Result, run_to_arrow
from ._run import CHANNELS, Options, Run
from ._step import Path

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow
    from typing_extensions import Unpack

Steps = Union[str, Mapping[str, Any], Iterable[Mapping[str, Any]], "Pipeline"]


class Pipeline:
    """A pipeline, which is checked when it runs. It can be pickled, and run many times at once."""

    def __init__(self, steps: Steps) -> None:
        self._text: str
        if isinstance(steps, Pipeline):
            self._text = steps._text
        elif isinstance(steps, str):
            self._text = steps
        else:
            self._text = to_json(dict(steps) if isinstance(steps, Mapping) else {"steps": list(steps)})

    def __repr__(self) -> str:
        return f"headrace.pipeline({self._text!r})"

    def run(
        self,
        *,
        output_file: Path | None = None,
        quarantine_file: Path | None = None,
        on_output: Callable[[bytes], object] | None = None,
        collect_output: bool = True,
        **options: Unpack[Options],
    ) -> Result:
        """Runs to the end. The output goes to output_file, all or nothing, or else to on_output and the result.

        The rows that a document rejects go to quarantine_file, or else to the result.
        """
        run = Run(self._text, options, output_file=output_file, quarantine_file=quarantine_file)
        collected: dict[str, list[bytes]] = {channel: [] for channel in CHANNELS}
        try:
            with closing(iter(run)) as pieces:
                for channel, data in pieces:
                    if channel == "main" and on_output:
                        on_output(data)
                    if channel != "main" or collect_output:
                        collected[channel].append(data)
        except HeadraceError as error:
            error.errors = b"".join(collected["errors"])
            raise
        output, errors, stats, samples, quarantine = (b"".join(collected[channel]) for channel in CHANNELS)
        reader = run.reader if collect_output and output_file is None else None
        rows = run.progress
        return Result(output, errors, stats, samples, quarantine, rows.rows_in, rows.rows_out, run.warnings, reader)

    def iter_chunks(self, **options: Unpack[Options]) -> Generator[bytes, None, None]:
        """Yields the output as it is made. The run waits for the consumer, and ends when the iterator is dropped."""
        with closing(iter(Run(self._text, options))) as pieces:
            yield from (data for channel, data in pieces if channel == "main")

    def to_arrow(self, **options: Unpack[Options]) -> pyarrow.Table:
        """Runs to a table, in place of the pipeline's own output format."""
        return _frames.to_arrow(run_to_arrow(self._text, options))

    def to_pandas(self, **options: Unpack[Options]) -> pandas.DataFrame:
        """Like to_arrow, for pandas."""
        return _frames.to_pandas(run_to_arrow(self._text, options))

    def to_polars(self, **options: Unpack[Options]) -> polars.DataFrame:
        """Like to_arrow, for Polars."""
        return _frames.to_polars(run_to_arrow(self._text, options))


def pipeline(steps: Steps | None = None, *, recipe: Path | None = None, engine: str | None = None) -> Pipeline:
    """Makes a pipeline from the pipe language, a recipe's name, a JSON plan or a list of steps.

    recipe is a built-in recipe's name, or what load_recipe takes.
    """
    if engine not in (None, "native"):
        raise PipelineError(f"unknown engine {engine!r}")
    if steps is not None and recipe is None:
        return Pipeline(steps)
    if steps is not None or recipe is None:
        raise ValueError("give either steps or recipe")
    if isinstance(recipe, str) and any(recipe.lower() == known["name"] for known in recipes()):
        return Pipeline(recipe)
    return load_recipe(recipe)


def expr(text: str) -> str:
    """Marks text as an expression, for the reader's sake."""
    return text


def compile_dsl(dsl: Steps) -> str:
    """Checks a pipeline, and returns its JSON plan."""
    return str(call("compile", {"pipeline": Pipeline(dsl)._text})["plan"])


def save_recipe(steps: Steps, path: Path) -> None:
    """Writes a pipeline's JSON plan to a file, which `headrace -f` also runs."""
    plan = compile_dsl(steps)
    with open(path, "w", encoding="utf-8") as file:
        file.write(plan + "\n")


def load_recipe(source: Path) -> Pipeline:
    """Makes a pipeline from a file, or from the text of a JSON plan."""
    if isinstance(source, str) and source.lstrip().startswith("{"):
        return Pipeline(source)
    with open(source, encoding="utf-8") as file:
        return Pipeline(file.read())


def recipes() -> list[dict[str, str]]:
    """Lists the built-in recipes, each with its name, dsl and description."""
    return list(call("recipes"))


def version() -> str:
    """Returns the release of the engine."""
    return str(call("version"))
