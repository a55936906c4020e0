"""Running a pipeline over files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .._errors import HeadraceWarning, PipelineError, warn_of
from .._pipeline import Steps
from .._result import decoded
from .._step import Path
from . import _splits, _totals
from ._job import Job, Launch, SparkOptions, plain_errors, session, text_of
from ._outputs import Staged, refuse_sharing
from ._task import Key, Reply

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NAMES = {
    "output": "the output",
    "rejects": "the quarantine",
    "errors": "the errors file",
    "samples": "the samples",
    "stats": "the statistics",
}


@dataclass(frozen=True)
class SparkResult:
    """What a job did. output, errors, samples and quarantine hold what was given no path."""

    output: bytes = field(repr=False)
    errors: bytes = field(repr=False)
    samples: bytes = field(repr=False)
    quarantine: bytes = field(repr=False)
    stats: bytes = field(repr=False)
    rows_in: int
    rows_out: int
    warnings: list[HeadraceWarning]

    @property
    def output_text(self) -> str:
        return decoded(self.output)

    @property
    def stats_text(self) -> str:
        return self.stats.decode()


class SparkPipeline:
    """A pipeline that runs on the active Spark session, or on a local one."""

    def __init__(self, steps: Steps) -> None:
        self._text = text_of(steps)

    def __repr__(self) -> str:
        return f"headrace.pipeline({self._text!r}, engine='spark')"

    def explain(
        self,
        *,
        input_file: Path | None = None,
        input_files: Sequence[Path] | None = None,
        **options: Unpack[SparkOptions],
    ) -> str:
        """Describes the stages. It reads the inputs' first rows, and needs no session."""
        return str(Job(self._text, options, inputs=_inputs(input_file, input_files)).outline["text"])

    def run(
        self,
        *,
        input_file: Path | None = None,
        input_files: Sequence[Path] | None = None,
        output_dir: Path | None = None,
        output_file: Path | None = None,
        quarantine_file: Path | None = None,
        errors_file: Path | None = None,
        overwrite: bool = False,
        split_bytes: int | None = None,
        **options: Unpack[SparkOptions],
    ) -> SparkResult:
        """Runs to the end. Each task writes a file in output_dir; without it, one task gathers all rows."""
        if output_dir is not None and output_file is not None:
            raise ValueError("give output_dir or output_file, not both")
        output = _name(output_file if output_dir is None else output_dir)
        inputs = _inputs(input_file, input_files)
        job = Job(self._text, options, inputs=inputs, output=output or "", gather=output_dir is None)
        paths = {"output": output, "rejects": _name(quarantine_file), "errors": _name(errors_file)}
        return execute(job, paths, overwrite, split_bytes)


def _name(path: Path | None) -> str | None:
    return None if path is None else os.fsdecode(path)


def _inputs(input_file: Path | None, input_files: Sequence[Path] | None) -> list[str]:
    if isinstance(input_files, (str, os.PathLike)):
        raise TypeError("input_files takes a list of paths; input_file takes one")
    if (input_file is None) == (input_files is None):
        raise ValueError("give exactly one of input_file and input_files")
    return [os.fsdecode(path) for path in ([input_file] if input_file is not None else input_files or ())]


def execute(
    job: Job, given: dict[str, str | None], overwrite: bool, split_bytes: int | None, pipeline_file: str | None = None
) -> SparkResult:
    """Runs a job. given has the paths of the channels in _NAMES."""
    outline, output = job.outline, given["output"]
    if split_bytes is not None and split_bytes < 1:
        raise ValueError("split_bytes must be at least 1")
    if output and re.search(r"\{.+\}", os.path.basename(output)):
        raise PipelineError(
            "Spark does not split its output by key\n  Name a folder, and it gets a file for each task."
        )
    paths = {channel: given.get(channel) for channel in _NAMES if channel != "rejects" or outline["quarantine"]}
    _check_outputs(job, paths, pipeline_file)
    with ExitStack() as cleanup, plain_errors():
        staged: dict[str, Staged] = {}
        for channel, path in paths.items():
            packing = next((end for end in (".gz", ".zst") if (path or "").rstrip("/").endswith(end)), "")
            if packing and channel == "rejects" and outline["quarantine_has_header"]:
                raise PipelineError(
                    f"Spark cannot join a compressed CSV quarantine\n  Leave {packing} out, or write jsonl."
                )
            if channel == "output":
                is_folder = not job.settings["gather"]
                staged[channel] = Staged(path, outline["extension"] + packing, None, is_folder, overwrite)
            else:
                staged[channel] = Staged(path, packing, staged["output"])
            cleanup.callback(staged[channel].discard)
        patterns = {name: staged[name].side_pattern for name in staged.keys() - {"output", "stats"}}
        patterns["output"] = staged["output"].rows_pattern
        launch = Launch(job, session())
        cleanup.callback(launch.shared.unpersist)
        launch.chain(_splits.share(launch, split_bytes), patterns).collect()
        replies: dict[Key, Reply] = launch.replies.value
        summary, stats = _totals.statistics(replies, outline["steps"] or [], bool(outline["quarantine"]))
        staged["stats"].write(stats)
        for channel, parts in staged.items():
            if channel == "output":
                parts.keep_only(_parts_with_rows(replies, len(job.stages) - 1, parts.rows_pattern))
            else:
                parts.join(channel == "rejects" and outline["quarantine_has_header"])
        # The output comes last, so that all else is in place when it is.
        held = {channel: staged[channel].commit() for channel in reversed(staged)}
    warnings = [warn_of(warning) for warning in _totals.warnings(replies)]
    return SparkResult(
        output=held["output"],
        errors=held["errors"],
        samples=held["samples"],
        quarantine=held.get("rejects", b""),
        stats=stats,
        rows_in=summary["rows_in"],
        rows_out=summary["rows_out"],
        warnings=warnings,
    )


def _check_outputs(job: Job, paths: dict[str, str | None], pipeline_file: str | None) -> None:
    """As on one machine, no two outputs share a path, and only the main one may replace a table that is read."""
    taken = {pipeline_file: "the run reads"} if pipeline_file else {}
    for channel, path in paths.items():
        if path:
            refuse_sharing(path, _NAMES[channel], taken)
            taken[path] = f"is also the path of {_NAMES[channel]}"
        if channel == "output":
            for name in job.outline["layout"]["names"] + (job.outline["files"] or []):
                taken[job.path_of(name)] = "the run reads"


def _parts_with_rows(replies: dict[Key, Reply], last: int, pattern: str) -> set[str]:
    """An output with no rows keeps one part, for its columns."""
    rows = {key[2]: reply["arrived"][-1] for key, reply in replies.items() if key[:2] == (last, "run")}
    return {pattern.format(partition=part) for part in [part for part in rows if rows[part]] or [min(rows)]}
