"""What Python and Node.js add to the command's cost, and the size of the WebAssembly engine."""

from __future__ import annotations

import argparse
import gzip
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import data
from harness import ROOT, binary, digest, folder, measure, settle, table

JOB = 'csv | filter "qty > 50" | derive total=qty*price | csv'
RUNS = 9
PROGRAMS: dict[str, list[str | Path]] = {
    "Python": [sys.executable, ROOT / "bench/hosts_python.py"],
    "Node.js": ["node", ROOT / "bench/hosts_node.js"],
}
BROTLI = "zlib.brotliCompressSync(fs.readFileSync(0), { params: { [zlib.constants.BROTLI_PARAM_LGWIN]: 24 } }).length"


def ask(host: str, *arguments: object) -> dict[str, float]:
    """Runs a host's program, which measures itself, so that the interpreter's start is left out."""
    report = folder() / "host.json"
    measure([*PROGRAMS[host], *map(str, arguments)], report)
    return dict(json.loads(report.read_text()))


def file_to_file(rows: int) -> Iterator[list[str]]:
    source, out = data.path("orders.csv", rows), folder() / "host.csv"
    # The three take turns, so that the machine's drift and the disk's favour none.
    seconds: dict[str, list[float]] = {name: [] for name in ["Command", *PROGRAMS]}
    for _ in range(RUNS):
        settle(out)
        seconds["Command"].append(measure([binary(), "-q", "-i", source, "-o", out, JOB], folder() / "host.log").seconds)
        expected = digest(out)
        for host in PROGRAMS:
            settle(out)
            seconds[host].append(ask(host, "file", JOB, source, out, 1)["seconds"])
            assert digest(out) == expected, f"{host} wrote other bytes"
    for name, times in seconds.items():
        tiny = f"{ask(name, 'tiny', JOB)['seconds'] * 1000:.2f}" if name in PROGRAMS else ""
        yield [name, f"{min(times):.3f}", f"{min(times) / min(seconds['Command']):.2f}", tiny]


def streaming(megabytes: int) -> Iterator[list[str]]:
    for host in PROGRAMS:
        small, large = (ask(host, "stream", size) for size in (max(megabytes // 10, 1), megabytes))
        assert large["bytes"] == megabytes * 10**6, f"{host} lost bytes"
        yield [host, f"{small['peak_mb']:.0f}", f"{large['peak_mb']:.0f}", f"{megabytes / large['seconds']:.0f}"]


def download(brotli: bool) -> Iterator[list[str]]:
    module = (ROOT / "node/dist/headrace.wasm").read_bytes()
    yield ["None", f"{len(module) / 1e6:.2f}"]
    yield ["gzip", f"{len(gzip.compress(module)) / 1e6:.2f}"]
    if brotli:
        yield ["Brotli", f"{int(subprocess.check_output(['node', '-p', BROTLI], input=module)) / 1e6:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000, help="rows of the file-to-file job")
    parser.add_argument("--stream-mb", type=int, default=1000, help="megabytes to stream through each host")
    parser.add_argument("--brotli", action="store_true", help="also compress with Brotli, which takes a minute")
    flags = parser.parse_args()
    table(["Host", "File to file (s)", "Against the command", "Tiny run, median (ms)"], file_to_file(flags.rows))
    peaks = [f"Host's peak at {size} MB (MB)" for size in (max(flags.stream_mb // 10, 1), flags.stream_mb)]
    table(["Streaming", *peaks, "MB/s"], streaming(flags.stream_mb))
    table(["headrace.wasm, compressed with", "MB"], download(flags.brotli))


if __name__ == "__main__":
    main()
