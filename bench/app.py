"""The static app on a large file: time to the preview, the page's longest stall, and memory. Needs Linux and Chromium."""

from __future__ import annotations

import argparse
import json
import os
import re
import select
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import data
import harness

PIPELINE = 'csv | filter "qty > 50" | derive total=price*qty | csv'


def descendants_mb(pid: int) -> float:
    """The memory that all processes below one have allocated, without the files that they map."""
    total = 0.0
    try:
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                sizes = re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", Path(f"/proc/{child}/status").read_text())
                total += sum(map(int, sizes)) / 1024 + descendants_mb(int(child))
    except OSError:
        pass  # it has just ended
    return total


def stages(chromium: str, rows: int) -> Iterator[tuple[str, ...]]:
    source, got, wanted = data.path("orders.csv", rows), harness.folder() / "app.out", harness.folder() / "app.wanted"
    command: list[str | Path] = ["node", harness.ROOT / "bench/app.js", chromium, source, PIPELINE, got]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as driver:
        assert driver.stdout
        peak = 0.0
        while True:
            peak = max(peak, descendants_mb(driver.pid))
            if not select.select([driver.stdout], [], [], 0.1)[0]:
                continue
            if not (line := driver.stdout.readline()):
                break
            stage = json.loads(line)
            yield (
                stage["name"],
                f"{source.stat().st_size / 1e6:.0f}",
                f"{stage['seconds']:.2f}",
                f"{stage['stall']:.0f}",
                f"{peak:.0f}",
            )
            peak = 0.0
    if driver.returncode != 0:
        sys.exit("the browser did not finish")
    harness.measure([harness.binary(), "-q", PIPELINE, source], wanted)
    if harness.digest(got) != harness.digest(wanted):
        sys.exit("the download differs from the command's output")
    got.unlink()
    wanted.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=7_500_000, help="about 500 MB; a fifth of them runs first")
    size = parser.parse_args().rows
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("put chromium on the path")
    harness.table(
        ["Stage", "File (MB)", "Seconds", "Longest stall (ms)", "Browser's peak (MB)"],
        (row for rows in (max(size // 5, 1), size) for row in stages(chromium, rows)),
    )


if __name__ == "__main__":
    main()
