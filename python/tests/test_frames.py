import datetime
import subprocess
import sys

import pytest

import headrace as hr

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

COLUMNS = {
    "id": [2**53 + 1, None, 3],
    "zip": ["007", "", None],
    "price": [0.1, None, 1e300],
    "day": [datetime.date(2024, 2, 29), None, datetime.date(1969, 1, 1)],
    "ok": [True, False, None],
    "tags": [["a"], [], None],
}
TABLE = pa.table(COLUMNS)
KEEP = hr.pipeline("csv | head 5 | csv")


@pytest.mark.parametrize(
    "make",
    [
        lambda: TABLE,
        TABLE.to_reader,
        lambda: TABLE.to_batches()[0],
        lambda: pl.from_arrow(TABLE),
        lambda: TABLE.to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_a_frame_comes_back_as_it_went(make):
    assert KEEP.to_arrow(input=make()).to_pydict() == COLUMNS
    assert KEEP.to_polars(input=make()).to_dict(as_series=False) == COLUMNS
    assert KEEP.to_pandas(input=make())["id"].tolist() == [2**53 + 1, pd.NA, 3]


def test_a_frame_to_text_with_its_named_index():
    frame = pd.DataFrame({"key": ["a", "b"], "n": [1, 2]})
    assert KEEP.run(input=frame).output == KEEP.run(input=frame.set_index("key")).output == b"key,n\na,1\nb,2\n"


def test_large_and_empty_frames():
    total = hr.pipeline("derive one=1 | group-agg one sum:n:total | select total")
    assert total.to_arrow(input=pa.table({"n": range(200_000)})).to_pylist() == [{"total": sum(range(200_000))}]
    assert KEEP.to_arrow(input=TABLE.slice(0, 0)).schema == TABLE.schema


@pytest.mark.parametrize("codec", ["csv delimiter=;", "jsonl", "arrow", "parquet"])
def test_a_result_is_read_back(codec):
    result = hr.pipeline(f"csv | {codec}").run(input="zip,n\n007,1\n010,\n")
    assert result.to_arrow().to_pydict() == {"zip": ["007", "010"], "n": [1, None]}


def test_polars_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import headrace, polars
print(headrace.pipeline("derive m=n*2").to_polars(input=polars.DataFrame({"n": [4]})).rows())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[(4, 8)]\n"
