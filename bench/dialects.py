"""The time per byte of the same data with CRLF, with every cell quoted and with semicolons, against the plain file's."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

import data
from harness import best, binary, digest, folder, table

DIALECTS = {"CRLF": "crlf.csv", "Every cell quoted": "quoted.csv", "Semicolons": "semicolons.csv"}
JOBS = {
    "copy": "csv | csv",
    "filter": 'csv | filter "qty > 50" | csv',
    "select": "csv | select id,city | csv",
    "derive": "csv | derive total=price*qty | csv",
    "group": "csv | group-agg city sum:price:total | csv",
    "sort": "csv | sort price | csv",
}


def seconds_per_byte(pipeline: str, name: str, rows: int) -> tuple[float, str]:
    source, out = data.path(name, rows), folder() / "dialects.out"
    return best([binary(), "-q", pipeline, source], out).seconds / source.stat().st_size, digest(out)


def ratios(rows: int) -> Iterator[list[str]]:
    for job, pipeline in JOBS.items():
        plain, answer = seconds_per_byte(pipeline, "orders.csv", rows)
        others = [seconds_per_byte(pipeline, name, rows) for name in DIALECTS.values()]
        if any(theirs != answer for _, theirs in others):
            raise SystemExit(f"{job}: the dialects give different answers")
        yield [job, f"{1e-6 / plain:.0f}", *(f"{seconds / plain:.2f}×" for seconds, _ in others)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    table(["Task", "Plain, MB/s", *DIALECTS], ratios(parser.parse_args().rows))


if __name__ == "__main__":
    main()
