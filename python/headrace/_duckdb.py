"""Runs the statements that the engine has written for DuckDB."""

from __future__ import annotations

from typing import Any

from ._child import Child
from ._errors import PipelineError


def require() -> Any:
    try:
        import duckdb
    except ImportError as error:
        raise PipelineError(
            "engine='duckdb' needs the duckdb package, which the extra headrace[duckdb] installs"
        ) from error
    return duckdb


def answer(child: Child, handle: dict[str, Any]) -> None:
    """Serves a run in the state querying. DuckDB's error becomes the run's."""
    duckdb = require()
    query, _ = child.call("query", handle)
    said = ""
    try:
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false").execute(query["sql"])
    except duckdb.Error as error:
        said = str(error)
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # DuckDB wraps Ctrl-C
            raise error.__cause__ from None
        raise
    child.call("answer", {**handle, "error": said})
