"""Data frames to and from Arrow's stream format. Each library is imported only when it is used."""

from __future__ import annotations

import importlib
import io
import sys
from collections.abc import Iterator
from typing import Any

_BATCH_ROWS = 65536


def _need(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"this needs {module}: install it, or Headrace's extra [{extra}]") from error


def _is(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_frame(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or _is(value, "pandas", "DataFrame")


def batches_of(frame: Any) -> Any:
    """Returns a frame as pyarrow's reader of batches."""
    arrow = _need("pyarrow", "arrow")
    if _is(frame, "pandas", "DataFrame"):
        named_index = any(name is not None for name in frame.index.names)
        frame = arrow.Table.from_pandas(frame.reset_index() if named_index else frame, preserve_index=False)
    return arrow.RecordBatchReader.from_stream(frame)


def stream_of(frame: Any) -> Iterator[bytes]:
    """Yields a frame's bytes a batch at a time."""
    if _is(frame, "polars", "DataFrame") and sys.modules.get("pyarrow") is None:
        yield frame.write_ipc_stream(None).getvalue()
        return
    batches = batches_of(frame)
    sink = io.BytesIO()
    with _need("pyarrow.ipc", "arrow").new_stream(sink, batches.schema) as writer:
        for batch in batches:
            for start in range(0, batch.num_rows, _BATCH_ROWS):
                writer.write_batch(batch.slice(start, _BATCH_ROWS))
                yield sink.getvalue()
                sink.seek(0)
                sink.truncate()
    yield sink.getvalue()


def _is_file(data: bytes) -> bool:
    return data.startswith(b"ARROW1")


def to_arrow(data: bytes) -> Any:
    ipc = _need("pyarrow.ipc", "arrow")
    return (ipc.open_file if _is_file(data) else ipc.open_stream)(data).read_all()


def to_pandas(data: bytes) -> Any:
    return pandas_of(to_arrow(data))


def pandas_of(table: Any) -> Any:
    pandas = _need("pandas", "pandas")
    # By default a null turns a column of integers into floats, which would round long ids.
    nullable = {"int64": pandas.Int64Dtype(), "uint64": pandas.UInt64Dtype()}
    with_nulls = {column.type for column in table.columns if column.null_count}
    return table.to_pandas(types_mapper=lambda kind: nullable.get(str(kind)) if kind in with_nulls else None)


def to_polars(data: bytes) -> Any:
    polars = _need("polars", "polars")
    return (polars.read_ipc if _is_file(data) else polars.read_ipc_stream)(data)
