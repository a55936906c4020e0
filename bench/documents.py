"""Times a ten-operation cleaning document against the same job in Polars, on rows of which 2% are bad."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import harness

RUNS = 5
OPERATIONS = [
    {"id": "name", "type": "trim", "column": "name"},
    {"id": "lower", "type": "lowercase", "column": "email"},
    {"id": "email", "type": "validate_email", "column": "email"},
    {"id": "price", "type": "parse_number", "column": "price", "to": "float64"},
    {"id": "qty", "type": "cast", "column": "qty", "to": "int64"},
    {"id": "day", "type": "parse_date", "column": "day", "format": "%d/%m/%Y"},
    {"id": "some", "type": "expect", "predicate": {"kind": "compare", "column": "qty", "op": "gt", "value": 0}},
    {
        "id": "total",
        "type": "arithmetic",
        "column": "price",
        "operator": "multiply",
        "with_column": "qty",
        "into": "total",
    },
    {"id": "cents", "type": "round", "column": "total", "decimals": 2},
    {"id": "month", "type": "date_part", "column": "day", "part": "month", "into": "month"},
]
ATOM, LABEL = r"[a-z0-9!#$%&'*+/=?^_`{|}~-]+", r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"
EMAIL = rf"^{ATOM}(?:\.{ATOM})*@{LABEL}(?:\.{LABEL})+$"


def generate(path: Path, rows: int) -> None:
    def draw(seed: int, limit: int) -> pl.Expr:
        return (pl.col("id").hash(seed) % limit).cast(pl.Int64)

    def spoilt(kind: int, good: pl.Expr, bad: str) -> pl.Expr:
        return pl.when(draw(0, 250) == kind).then(pl.lit(bad)).otherwise(good.cast(pl.String))

    def padded(number: pl.Expr, width: int) -> pl.Expr:
        return number.cast(pl.String).str.zfill(width)

    cents = draw(1, 500_000)
    dollars = pl.format("{},{}", cents // 100_000, padded(cents // 100 % 1000, 3))
    price = pl.format("${}.{}", pl.when(cents >= 100_000).then(dollars).otherwise(cents // 100), padded(cents % 100, 2))
    day = (pl.date(2020, 1, 1) + pl.duration(days=draw(2, 1800))).dt.strftime("%d/%m/%Y")
    pl.select(id=pl.int_range(rows)).with_columns(
        name=pl.format(" Customer {} ", draw(3, 100_000)),
        email=spoilt(0, pl.format("User.{}@Shop{}.example.com", draw(4, 1_000_000), draw(5, 50)), "nobody@"),
        city=pl.format("City {}", draw(6, 900)),
        price=spoilt(1, price, "ask"),
        qty=spoilt(2, spoilt(3, draw(7, 20) + 1, "0"), "two"),
        day=spoilt(4, day, "31/02/2024"),
    ).write_csv(path)


def run_polars(folder: Path) -> None:
    """One lazy, streaming scan feeds both files, which are synced as those of Headrace are."""
    read = pl.scan_csv(folder / "in.csv", infer_schema=False, row_index_name="row", row_index_offset=1)
    parsed = read.with_columns(
        _email=pl.col("email").str.to_lowercase(),
        _price=pl.col("price")
        .str.strip_prefix("$")
        .str.replace_all(",", "", literal=True)
        .cast(pl.Float64, strict=False),
        _qty=pl.col("qty").cast(pl.Int64, strict=False),
        _day=pl.col("day").str.to_date("%d/%m/%Y", strict=False),
    )
    operation = pl.when(~pl.col("_email").str.contains(EMAIL)).then(pl.lit("email"))
    for name in ("price", "qty", "day"):
        operation = operation.when(pl.col(f"_{name}").is_null() & pl.col(name).is_not_null()).then(pl.lit(name))
    judged = parsed.with_columns(operation=operation.when(~(pl.col("_qty") > 0).fill_null(False)).then(pl.lit("some")))
    clean = judged.filter(pl.col("operation").is_null()).select(
        "id",
        name=pl.col("name").str.strip_chars(),
        email="_email",
        city="city",
        price="_price",
        qty="_qty",
        day="_day",
        total=(pl.col("_price") * pl.col("_qty")).round(2),
        month=pl.col("_day").dt.month(),
    )
    rejects = judged.filter(pl.col("operation").is_not_null()).select(
        "row", "operation", record=pl.struct("id", "name", "email", "city", "price", "qty", "day")
    )
    sinks = [
        clean.sink_csv(folder / "polars.csv", lazy=True, sync_on_close="all"),
        rejects.sink_ndjson(folder / "polars.jsonl", lazy=True, sync_on_close="all"),
    ]
    pl.collect_all(sinks, engine="streaming")


def check(folder: Path) -> None:
    ours, theirs = (pl.read_csv(folder / f"{name}.csv", infer_schema_length=10_000) for name in ("headrace", "polars"))
    rejects = [
        pl.read_ndjson(folder / f"{name}.jsonl").select("row", "operation", "record") for name in ("headrace", "polars")
    ]
    if not ours.equals(theirs) or not rejects[0].equals(rejects[1]):
        sys.exit("Headrace and Polars disagree")


def compare(rows: int) -> list[object]:
    with tempfile.TemporaryDirectory(dir=harness.folder()) as name:
        folder = Path(name)
        generate(folder / "in.csv", rows)
        ends = {"sink": {"path": "headrace.csv"}, "quarantine": {"path": "headrace.jsonl"}}
        document = {"version": 1, "source": {"path": "in.csv", "trim_ws": False}, "operations": OPERATIONS, **ends}
        (folder / "clean.json").write_text(json.dumps(document))
        costs, runs = [], []
        for _ in range(RUNS):
            harness.settle(*folder.glob("headrace.*"))
            costs.append(harness.measure([harness.binary(), "-q", "-f", folder / "clean.json"], folder / "said"))
            harness.settle(*folder.glob("polars.*"))
            # Polars is timed from within, so that starting Python does not count.
            theirs = harness.measure([sys.executable, Path(__file__).resolve(), "--polars", folder], folder / "said")
            runs.append(float((folder / "said").read_text()))
        ours = min(costs)
        check(folder)
    times = [f"{ours.seconds:.2f} s", f"{min(runs):.2f} s", f"{min(runs) / ours.seconds:.1f}"]
    return [f"{rows:,}", *times, f"{ours.peak_mb:.0f} MB", f"{theirs.peak_mb:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--polars", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.polars:
        start = time.perf_counter()
        run_polars(options.polars)
        print(time.perf_counter() - start)
    else:
        header = ["Rows", "Headrace", "Polars", "Times as fast", "Headrace's peak", "Polars's peak"]
        harness.table(header, map(compare, [options.rows // 4, options.rows]))


if __name__ == "__main__":
    main()
