"""Shows time and memory at one thread and at all, at ten times the size, and for runs that do almost nothing."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator

import data
from harness import Cost, best, binary, folder, table
from tasks import TASKS

OUT = folder() / "out"


def cost(name: str, rows: int, threads: int) -> Cost:
    task = TASKS[name]
    steps = task.steps.format(lookup=data.path("customers.csv", rows).name) or "csv"
    return best(
        [binary(), "-q", "--threads", str(threads), f"{steps} | {task.output}", data.path(task.source, rows)], OUT
    )


def scaling(rows: int, threads: int) -> Iterator[list[str]]:
    for name in TASKS:
        costs = [cost(name, size, count) for size in (rows, 10 * rows) for count in (1, threads)]
        # The Karp-Flatt measure: the share of the work that would have to be serial to explain the speed-up.
        serial = (costs[3].seconds / costs[2].seconds * threads - 1) / max(threads - 1, 1)
        yield [name, *(f"{c.seconds * 1000:.0f} ({c.peak_mb:.0f})" for c in costs), f"{max(serial, 0):.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()
    sizes = [f"{data.path('orders.csv', rows).stat().st_size / 1e6:.0f} MB" for rows in (args.rows, 10 * args.rows)]
    print("ms (peak MB)")
    columns = [f"{size}, {count}" for size in sizes for count in ("1 thread", args.threads)]
    table(["Task", *columns, "Serial share"], scaling(args.rows, args.threads))
    for name, pipeline, rows in (
        ("Three rows", "csv | csv", 3),
        (f"head 10 of {sizes[1]}", "csv | head 10 | csv", 10 * args.rows),
    ):
        tiny = best([binary(), "-q", pipeline, data.path("orders.csv", rows)], OUT, runs=20)
        print(f"{name}: {tiny.seconds * 1000:.1f} ms, {tiny.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
