"""Races on other shapes of CSV, and on other formats."""

from __future__ import annotations

import argparse
import os
import statistics
from collections.abc import Iterator

import data
from harness import table
from peers import race

SHAPES = {
    "Plain": "orders.csv",
    "100 columns": "wide.csv",
    "Every cell quoted": "quoted.csv",
    "CRLF": "crlf.csv",
    "Semicolons": "semicolons.csv",
    "Long text with line ends": "long.csv",
    "Mostly not ASCII": "world.csv",
    "Piped": "orders.csv",
}
FORMATS = {
    "gzip in": ("group", "orders.csv.gz"),
    "Parquet in": ("group", "orders.parquet"),
    "Parquet out": ("to-parquet", "orders.csv"),
    "Nested JSON in": ("from-nested", "nested.jsonl"),
}
JOBS = ["filter", "select", "group"]


def shapes(rows: int, threads: int, wanted: str) -> Iterator[list[str]]:
    for shape, source in SHAPES.items():
        if wanted in shape.lower():
            races = [race(job, rows, threads, source, piped=shape == "Piped") for job in JOBS]
            speed = (
                data.path(source, rows).stat().st_size / 1e6 / statistics.geometric_mean(r.ours.seconds for r in races)
            )
            lead = statistics.geometric_mean(r.ratio for r in races)
            yield [shape, *(f"{r.ours.seconds * 1000:.0f} ms, {r.ratio:.1f}×" for r in races), f"{lead:.1f}×", f"{speed:.0f}"]


def formats(rows: int, threads: int, wanted: str) -> Iterator[list[str]]:
    for name, (job, source) in FORMATS.items():
        if wanted in name.lower():
            r = race(job, rows, threads, source)
            yield [
                name,
                job,
                *(f"{cost.seconds * 1000:.0f}" for cost in (r.ours, *r.peers.values())),
                f"{r.ratio:.1f}×",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--only", default="", help="a part of the names to run, in lower case")
    args = parser.parse_args()
    table(["Shape", *JOBS, "Mean lead", "MB/s"], shapes(args.rows, args.threads, args.only))
    table(["Format", "Task", "Headrace ms", "Polars", "DuckDB", "Lead"], formats(args.rows, args.threads, args.only))


if __name__ == "__main__":
    main()
