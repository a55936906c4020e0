"""Times fit plus transform against scikit-learn, and shows that `headrace fit` takes flat memory.

It needs the Python package and its extra [sklearn].
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from typing import Any

import numpy
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

from headrace._child import binary
from headrace.sklearn import Preprocessor

COLUMNS = 20
GOAL = 2.0


def generate(rows: int) -> Any:
    """The first 16 columns are measurements and the last 4 are codes. One value in 20 is missing."""
    random = numpy.random.default_rng(1)
    data = random.normal(50, 10, (rows, COLUMNS))
    data[:, 16:] = random.integers(0, 6, (rows, 4))
    data[random.random(data.shape, "float32") < 0.05] = numpy.nan
    return data


def contests() -> dict[str, tuple[Any, Any]]:
    groups = [
        (range(8), "mean", "mean", StandardScaler()),
        (range(8, 16), "median", "median", MinMaxScaler()),
        (range(16, 18), "mode", "most_frequent", OrdinalEncoder()),
        (range(18, 20), "mode", "most_frequent", OneHotEncoder(sparse_output=False)),
    ]
    mixed = Preprocessor(
        impute={column: method for columns, method, _, _ in groups for column in columns},
        scale={column: "standard" if column < 8 else "minmax" for column in range(16)},
        label=[16, 17],
        onehot=[18, 19],
    )
    parts = [
        (str(columns), make_pipeline(SimpleImputer(strategy=strategy), second), list(columns))
        for columns, _, strategy, second in groups
    ]
    return {
        "mean, standard": (Preprocessor(impute="mean", scale="standard"), make_pipeline(SimpleImputer(), StandardScaler())),
        "mean, median, mode, both scalers, both encoders": (mixed, ColumnTransformer(parts)),
    }


def best_of(runs: int, transformer: Any, data: Any) -> tuple[float, Any]:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        result = transformer.fit_transform(data)
        times.append(time.perf_counter() - started)
    return min(times), result


def peak_megabytes(block: bytes, repeats: int) -> float:
    """Pipes rows into a fit with no median."""
    every = ",".join(f"c{i}" for i in range(16))
    flags = ["--impute", f"mean:{every}", "--scale", f"standard:{every}", "--onehot", "c18", "--label", "c19"]
    process = subprocess.Popen([binary(), "fit", *flags], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    assert process.stdin is not None
    process.stdin.write(",".join(f"c{i}" for i in range(COLUMNS)).encode() + b"\n")
    for _ in range(repeats):
        process.stdin.write(block)
    process.stdin.flush()
    with open(f"/proc/{process.pid}/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    process.stdin.close()
    if process.wait() != 0:
        sys.exit("headrace fit failed")
    return peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    data, ratios = generate(arguments.rows), []
    print(f"| Fit and transform, {arguments.rows:,} × {COLUMNS} | Headrace | scikit-learn | Ratio |\n|---|---:|---:|---:|")
    for name, (ours, theirs) in contests().items():
        (our_time, got), (their_time, want) = best_of(arguments.runs, ours, data), best_of(arguments.runs, theirs, data)
        numpy.testing.assert_allclose(got, want, rtol=1e-10, atol=1e-10)
        ratios.append(their_time / our_time)
        print(f"| {name} | {our_time:.2f} s | {their_time:.2f} s | {ratios[-1]:.1f}× |")
    if os.path.exists("/proc/self/status"):
        block = "".join(",".join(f"{x:.3f}" for x in row) + "\n" for row in data[:10_000]).replace("nan", "").encode()
        print("\n| `headrace fit` with no median | Peak RSS |\n|---|---:|")
        for repeats in (max(1, arguments.rows // 100_000), max(1, arguments.rows // 10_000)):
            print(f"| {repeats * len(data[:10_000]):,} rows | {peak_megabytes(block, repeats):.0f} MB |")
    if min(ratios) < GOAL:
        sys.exit(f"the goal of {GOAL}× was missed")


if __name__ == "__main__":
    main()
