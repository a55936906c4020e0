"""Times one row transform under DuckDB, served by Headrace's worker and by one written with the TypeScript SDK.

Run it with `python3 bench/tablefn.py`. It needs Go and Node.js, and installs DuckDB and the SDK from npm.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000, help="rows of input, which give five tokens each")
    parser.add_argument("--runs", type=int, default=3, help="runs of each worker, of which the fastest counts")
    options = parser.parse_args()

    subprocess.run(["bash", "-ec", "source scripts/tools.sh; use_vgi_peers"], cwd=ROOT, check=True, stdout=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        binary = os.path.join(folder, "headrace")
        subprocess.run(["go", "build", "-buildvcs=false", "-o", binary, "./cmd/headrace"], cwd=ROOT, check=True)
        command = ["node", "internal/vgi/peers/measure.js", binary, folder, str(options.rows), str(options.runs)]
        seconds: dict[str, dict[str, float]] = json.loads(subprocess.check_output(command, cwd=ROOT))

    print(f"`FROM t, split_tokens(t.text, ' ')` over {options.rows:,} rows, with the answers checked against DuckDB's own.\n")
    print("| Transport | Headrace | TypeScript SDK | Ratio |\n|---|--:|--:|--:|")
    for transport, took in seconds.items():
        ours, theirs = took["headrace"], took["reference"]
        print(f"| {transport} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
