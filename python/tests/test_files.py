import gzip
from pathlib import Path

import pytest

import headrace as hr

COPY = hr.pipeline("csv | csv")
CITIES = "zip,city\n007,Oslo\n"


def test_many_files_with_gzip_and_their_names():
    Path("a.csv").write_text("n\n1")
    Path("b.csv.gz").write_bytes(gzip.compress(b"n\n2\n"))
    result = COPY.run(input_files=["a.csv", Path("b.csv.gz")], source_column="from")
    assert result.output == b"n,from\n1,a.csv\n2,b.csv.gz\n"


def test_stated_compression():
    packed = gzip.compress(b"n\n2\n")
    for compression in ("auto", "gzip"):
        assert COPY.run(input=packed, compression=compression, chunk_size=1).output == b"n\n2\n"
    for data, compression in ((packed, "none"), (b"n\n2\n", "gzip"), (packed[:-4], "auto")):
        with pytest.raises(hr.DataError):
            COPY.run(input=data, compression=compression)
    with pytest.raises(hr.PipelineError, match="gzip"):
        COPY.run(input=packed, compression="gz")


def join(path, **options):
    return hr.pipeline([hr.codec.csv(), hr.ops.join(path, "zip")]).run(input="zip\n007\n", **options).output_text


def test_host_policy(scratch):
    Path("root").mkdir()
    Path("root/in.csv").write_text(CITIES)
    Path("out.csv").write_text(CITIES)
    Path("root/link.csv").symlink_to("../out.csv")
    with pytest.raises(hr.PipelineError, match="allow_fs"):
        join("out.csv")
    assert join("out.csv", allow_fs=True) == join("absent.csv", files={"absent.csv": CITIES}) == CITIES
    for inside in ("in.csv", scratch / "root/in.csv"):
        assert join(inside, allow_fs=True, workspace_root="root") == CITIES
    for outside in ("../out.csv", "link.csv", scratch / "out.csv"):
        with pytest.raises(hr.HeadraceError, match="workspace root"):
            join(outside, allow_fs=True, workspace_root="root")
    with pytest.raises(hr.PipelineError, match="workspace root is empty"):
        join("out.csv", allow_fs=True, workspace_root="")
    with pytest.raises(hr.HeadraceError, match="cannot open the workspace root absent"):
        join("in.csv", allow_fs=True, workspace_root="absent")


def test_a_handed_files_encoding_applies_only_to_bytes():
    stacked = hr.pipeline('csv | stack f.csv codec="csv encoding=latin1" | csv')
    for data in ("a\né\n", "a\né\n".encode("latin1")):
        assert stacked.run(input="a\nx\n", files={"f.csv": data}).output_text == "a\nx\né\n"


def test_rules_need_their_own_permission():
    Path("rules.json").write_text('[{"name": "positive", "expr": "n > 0"}]')
    checked = hr.pipeline("csv | validate rules_file=rules.json | csv")
    with pytest.raises(hr.PipelineError, match="allow_rules_file"):
        checked.run(input="n\n1\n", allow_fs=True)
    assert checked.run(input="n\n1\n", allow_fs=True, allow_rules_file=True).rows_out == 1


def test_blocking_steps_spill_unless_refused():
    ordered = hr.pipeline("text | sort _line | text")
    with pytest.raises(hr.PipelineError, match="blocking"):
        ordered.run(input="a\n", allow_blocking=False)
    Path("spill").mkdir(mode=0o700)
    lines = [f"{n:0200}\n" for n in range(150_000)]
    result = ordered.run(input="".join(reversed(lines)), memory="32MB", spill_dir="spill")
    assert result.output_text == "".join(lines) and "spill_bytes" in result.stats_text
    assert list(Path("spill").iterdir()) == []
