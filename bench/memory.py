"""Runs the steps that keep state under small budgets, beside their unbounded runs, DuckDB and GNU sort."""

from __future__ import annotations

import argparse
import itertools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import data
from harness import Cost, binary, digest, folder, measure, table

OUT = folder() / "out"
JOBS = {
    "sort": ("sort price", "FROM t ORDER BY price"),
    "unique": ("unique customer", "SELECT DISTINCT ON (customer) * FROM t"),
    "group": (
        "group-agg customer sum:price:total count:*:n",
        "SELECT customer, sum(price), count(*) FROM t GROUP BY customer",
    ),
    "join": ("join {lookup} on customer", "FROM t JOIN '{lookup}' USING (customer)"),
}
FULL_ROWS = 20_000_000
RUNS = 3
DUCKDB = """
import duckdb, sys
limit, query, out = sys.argv[1:]
config = {"memory_limit": limit, "temp_directory": "duckdb.tmp", "preserve_insertion_order": False}
try:
    duckdb.connect(config=config).execute(f"COPY ({query}) TO '{out}' (FORMAT csv)")
except duckdb.OutOfMemoryException:
    sys.exit(1)
"""


def lookup(job: str, rows: int, megabytes: int) -> str:
    """A file of five times the budget, at the full size."""
    accounts = 5 * megabytes * 2**20 // data.ACCOUNT_BYTES * rows // FULL_ROWS
    return data.path("accounts.csv", accounts).name if job == "join" else ""


def headrace(job: str, rows: int, megabytes: int, bounded: bool = True, source: str = "orders.csv") -> Cost:
    steps, budget = JOBS[job][0].format(lookup=lookup(job, rows, megabytes)), f"{megabytes}MB" if bounded else "1TB"
    command: list[str | Path] = [binary(), "-q", "--memory", budget, f"csv | {steps} | csv", data.path(source, rows)]
    costs = [measure(command, OUT) for _ in range(RUNS)]
    return min(costs)._replace(peak_mb=max(cost.peak_mb for cost in costs))


def peers(job: str, rows: int, megabytes: int) -> str:
    source = data.path("orders.csv", rows)
    query = f"WITH t AS (FROM '{source}') " + JOBS[job][1].format(lookup=lookup(job, rows, megabytes))
    try:
        shown = f"DuckDB {measure([sys.executable, '-c', DUCKDB, f'{megabytes}MiB', query, OUT], folder() / 'clock').seconds:.1f}"
    except subprocess.CalledProcessError:
        shown = "DuckDB fails"
    if job == "sort" and shutil.which("sort"):
        os.environ["LC_ALL"] = "C"
        shown += f", sort {measure(['sort', '-s', '-t,', '-k6,6n', f'-S{megabytes}M', source], OUT).seconds:.1f}"
    return shown


def compare(jobs: list[str], rows: int, with_peers: bool) -> Iterator[list[str]]:
    for job, megabytes in itertools.product(jobs, (64, 256)):
        unbounded, want = headrace(job, rows, megabytes, bounded=False), digest(OUT)
        bounded = headrace(job, rows, megabytes)
        if digest(OUT) != want:
            sys.exit(f"{job} gives other bytes under {megabytes} MB")
        growth = bounded.seconds / headrace(job, rows, megabytes, source="tenth.csv").seconds
        costs = [f"{cost.seconds:.1f} ({cost.peak_mb:.0f})" for cost in (unbounded, bounded)]
        ratios = [f"{bounded.seconds / unbounded.seconds:.1f}×", f"{growth:.0f}×"]
        yield [job, f"{megabytes} MB", *costs, *ratios, peers(job, rows, megabytes) if with_peers else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=FULL_ROWS)
    parser.add_argument("--only", default=",".join(JOBS))
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    size = data.path("orders.csv", args.rows).stat().st_size / 1e6
    print(f"{size:.0f} MB of orders from {args.rows // 10:,} customers; seconds (peak MB)")
    header = ["Job", "Budget", "Unbounded", "Bounded", "Ratio", "Against its first tenth", "Peers"]
    table(header, compare(args.only.split(","), args.rows, not args.no_peers))


if __name__ == "__main__":
    main()
