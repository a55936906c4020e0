"""Python's part of hosts.py: makes one measurement, and prints it as JSON."""

from __future__ import annotations

import itertools
import json
import resource
import sys
import time
from typing import Callable

import headrace


def timed(work: Callable[[], object], runs: int) -> list[float]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)


def file(job: str, source: str, out: str, runs: str) -> dict[str, float]:
    return {"seconds": timed(lambda: headrace.pipeline(job).run(input_file=source, output_file=out), int(runs))[0]}


def tiny(job: str) -> dict[str, float]:
    def run() -> None:
        assert headrace.pipeline(job).run(input="qty,price\n60,0.5\n1,2\n").output == b"qty,price,total\n60,0.5,30\n"

    return {"seconds": timed(run, 301)[150]}


def stream(megabytes: str) -> dict[str, float]:
    blocks = itertools.repeat(b"12345,some text,2.5\n" * 50_000, int(megabytes))
    chunks = headrace.pipeline("csv header=false | csv header=false").iter_chunks(input=blocks)
    start = time.perf_counter()
    size = sum(map(len, chunks))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"seconds": time.perf_counter() - start, "bytes": size, "peak_mb": peak}


if __name__ == "__main__":
    measurements: dict[str, Callable[..., dict[str, float]]] = {"file": file, "tiny": tiny, "stream": stream}
    print(json.dumps(measurements[sys.argv[1]](*sys.argv[2:])))
