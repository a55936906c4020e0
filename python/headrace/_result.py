"""What a run gave."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from . import _frames
from ._errors import HeadraceWarning, PipelineError
from ._json import to_json
from ._run import Run
from ._step import Step

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


@dataclass(frozen=True)
class Result:
    """A run's output, and its side channels as JSON Lines."""

    output: bytes = field(repr=False)
    errors: bytes = field(repr=False)
    stats: bytes = field(repr=False)
    samples: bytes = field(repr=False)
    quarantine: bytes = field(repr=False)
    rows_in: int
    rows_out: int
    warnings: list[HeadraceWarning]
    _reader: Step | None = field(repr=False)

    @property
    def output_text(self) -> str:
        return decoded(self.output)

    @property
    def stats_text(self) -> str:
        return self.stats.decode()

    def to_arrow(self) -> pyarrow.Table:
        """Reads the output as a table. Text output has its types inferred anew; Pipeline.to_arrow keeps them."""
        return _frames.to_arrow(self._arrow())

    def to_pandas(self) -> pandas.DataFrame:
        """Like to_arrow, for pandas."""
        return _frames.to_pandas(self._arrow())

    def to_polars(self) -> polars.DataFrame:
        """Like to_arrow, for Polars."""
        return _frames.to_polars(self._arrow())

    def _arrow(self) -> bytes:
        if self._reader is None:
            raise PipelineError("the output was not collected, or is not in a format that can be read back")
        if self._reader["op"] == "codec.arrow.decode":
            return self.output
        return main_of(Run(to_json({"steps": [self._reader]}), {"input": self.output}, output_format="arrow"))


def decoded(output: bytes) -> str:
    try:
        return output.decode()
    except UnicodeDecodeError:
        raise PipelineError(
            "the output is not text, but a format such as Arrow, which a data frame gives by default\n"
            "  End the pipeline with a text codec such as csv, or take the bytes from output."
        ) from None


def main_of(run: Iterable[tuple[str, bytes]]) -> bytes:
    return b"".join(data for channel, data in run if channel == "main")
