import decimal
import itertools
import re

import polars
import pyarrow
import pytest

import headrace as hr
from headrace import codec, ops

ORDERS = "id,qty\n007,2\n008,5\n"
NUMBERS = "n\n" + "".join(f"{n}\n" for n in range(150_000))


def double(rows):
    return [{**row, "twice": row["qty"] * 2} for row in rows]


def through(function, text, after="", **options):
    return hr.pipeline(f"csv | call f {after} | csv", functions={"f": function}).run(input=text, **options)


def test_a_function_stands_in_a_list_of_steps():
    steps = [codec.csv(), ops.filter("qty > 0"), double, lambda rows: rows * 2, ops.sort("-twice"), codec.csv_encode()]
    result = hr.pipeline(steps).run(input=ORDERS)
    assert result.output_text == "id,qty,twice\n008,5,10\n008,5,10\n007,2,4\n007,2,4\n"
    assert (result.rows_in, result.rows_out) == (2, 4)
    assert result.to_arrow()["twice"].to_pylist() == [10, 10, 4, 4]


def test_the_output_follows_the_input_or_its_own_name(scratch):
    assert hr.pipeline([double]).run(input=ORDERS).output_text == "id,qty,twice\n007,2,4\n008,5,10\n"
    hr.pipeline([double]).run(input=ORDERS, output_file="out.tsv")
    assert (scratch / "out.tsv").read_text().startswith("id\tqty\ttwice\n")
    assert hr.pipeline([double]).to_polars(input=polars.DataFrame({"qty": [1]})).rows() == [(1, 2)]


def test_no_value_changes():
    text = 'id,big,long,day,note\n007,9007199254740993,0.12345678901234567891,2024-01-31,"é\u2028\n""x"""\n'
    seen = []
    assert through(lambda rows: seen.extend(rows) or rows, text).output_text == text
    assert seen[0]["big"] == 9007199254740993
    assert decimal.Decimal(seen[0]["long"]) == decimal.Decimal("0.12345678901234567891")


def test_batches_are_cut_by_count():
    sizes = through(lambda rows: [{"size": len(rows)}], NUMBERS, chunk_size=9999).output_text.split()[1:]
    assert sizes == ["2048"] * 73 + ["496"]


def test_head_stops_an_endless_input():
    endless = itertools.chain(["n\n"], itertools.repeat("1\n" * 10_000))
    assert through(lambda rows: rows, endless, "| head 1").output_text == "n\n1\n"


def test_no_rows():
    assert through(lambda rows: None, ORDERS, "| sort qty").output_text == ""
    assert through(lambda rows: [], ORDERS, "| count").output_text == "count\n0\n"
    assert through(hr.Function(lambda table: table, "arrow"), "id,qty\n", "| sort qty").output_text == "id,qty\n"
    assert through(hr.Function(lambda table: None, "arrow"), ORDERS, "| sort qty").output_text == ""


@pytest.mark.parametrize(
    "function",
    [
        hr.Function(lambda table: table.append_column("m", table["n"]), "arrow"),
        hr.Function(lambda frame: frame.assign(m=frame.n), "pandas"),
        hr.Function(lambda frame: frame.with_columns(m="n"), "polars"),
    ],
)
def test_frames(function):
    assert through(function, NUMBERS, "| select m | rename m=n").output_text == NUMBERS


def test_a_type_may_differ_between_batches_only_where_no_value_does():
    def giving(*values):
        tables = itertools.chain((pyarrow.table({"x": [v]}) for v in values), itertools.repeat(None))
        return hr.Function(lambda _: next(tables), "arrow")

    assert through(giving(1, 2.0), NUMBERS).output_text == "x\n1\n2\n"
    for other in (2.5, "2"):
        with pytest.raises(hr.DataError, match=r"function f: .* where the first had \(x int64\)"):
            through(giving(1, other), NUMBERS)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rows: 1 / 0, "ZeroDivisionError"),
        (lambda rows: rows[0], "must be a list of dicts"),
        (lambda rows: [{"x": float("nan")}], "ValueError"),
        (lambda rows: [{"x": object()}], "cannot hold this object"),
        (lambda rows: rows if rows[0]["n"] < 100_000 else 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_fault_names_the_function_and_leaves_no_file(scratch, function, message):
    with pytest.raises(hr.DataError, match=f"function f: .*{message}") as caught:
        through(function, NUMBERS, output_file="out.csv")
    assert caught.value.__cause__ is not None
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("batch", ["rows", "arrow"])
def test_faults_and_warnings_before_a_function(batch):
    functions = {"f": hr.Function(lambda rows: rows, batch)}
    with pytest.raises(hr.DataError, match="line 150002"):
        hr.pipeline("csv | derive m=n+1 | call f | csv", functions=functions).run(input=NUMBERS + "x\n")
    with pytest.warns(hr.HeadraceWarning):
        result = through(functions["f"], ORDERS + "009\n")
    assert [warning.line for warning in result.warnings] == [4]
    assert result.stats_text.count("step_stats") == 2


def test_a_function_takes_no_arguments():
    with pytest.raises(hr.PipelineError, match="no arguments"):
        through(double, ORDERS, "qty")


def test_the_manual(root, monkeypatch, capsys):
    monkeypatch.chdir(root / "examples")
    page = (root / "docs" / "table-functions.md").read_text()
    code, output = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", page, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == output
