"""Runs the steps that keep state under small budgets, beside their unbounded runs, DuckDB and GNU sort."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator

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
    "join": (
        "join {lookup} on customer | drop remarks",
        "SELECT * EXCLUDE remarks FROM t JOIN '{lookup}' USING (customer)",
    ),
}
DUCKDB = """
import duckdb, sys
limit, query, out = sys.argv[1:]
config = {"memory_limit": limit, "temp_directory": "duckdb.tmp", "preserve_insertion_order": False}
try:
    duckdb.connect(config=config).execute(f"COPY ({query}) TO '{out}' (FORMAT csv)")
except duckdb.OutOfMemoryException:
    sys.exit(1)
"""


def headrace(job: str, rows: int, budget: str) -> Cost:
    steps = JOBS[job][0].format(lookup=data.path("accounts.csv", rows).name)
    return measure([binary(), "-q", "--memory", budget, f"csv | {steps} | csv", data.path("orders.csv", rows)], OUT)


def peers(job: str, rows: int, megabytes: int) -> str:
    source = data.path("orders.csv", rows)
    query = f"WITH t AS (FROM '{source}') " + JOBS[job][1].format(lookup=data.path("accounts.csv", rows))
    try:
        shown = f"DuckDB {measure([sys.executable, '-c', DUCKDB, f'{megabytes}MiB', query, OUT], folder() / 'clock').seconds:.1f}"
    except subprocess.CalledProcessError:
        shown = "DuckDB fails"
    if job == "sort" and shutil.which("sort"):
        os.environ["LC_ALL"] = "C"
        shown += f", sort {measure(['sort', '-s', '-t,', '-k6,6n', f'-S{megabytes}M', source], OUT).seconds:.1f}"
    return shown


def compare(jobs: list[str], rows: int, with_peers: bool) -> Iterator[list[str]]:
    for job in jobs:
        unbounded, want = headrace(job, rows, "1TB"), digest(OUT)
        yield [job, "none", f"{unbounded.seconds:.1f}", f"{unbounded.peak_mb:.0f}", "", "", ""]
        for megabytes in 256, 64:
            bounded = headrace(job, rows, f"{megabytes}MB")
            if digest(OUT) != want:
                sys.exit(f"{job} gives other bytes under {megabytes} MB")
            growth = bounded.seconds / headrace(job, rows // 10, f"{megabytes}MB").seconds
            yield [
                job, f"{megabytes} MB", f"{bounded.seconds:.1f}", f"{bounded.peak_mb:.0f}",
                f"{bounded.seconds / unbounded.seconds:.1f}×", f"{growth:.0f}×", peers(job, rows, megabytes) if with_peers else "",
            ]  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--only", default=",".join(JOBS))
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    sizes = [data.path(name, args.rows).stat().st_size / 1e6 for name in ("orders.csv", "accounts.csv")]
    print(f"{sizes[0]:.0f} MB of orders from {args.rows // 10:,} customers; a lookup file of {sizes[1]:.0f} MB")
    header = ["Job", "Budget", "Seconds", "Peak MB", "Of unbounded", "Of a tenth", "Peers, seconds"]
    table(header, compare(args.only.split(","), args.rows, not args.no_peers))


if __name__ == "__main__":
    main()
