"""Times fit plus transform against scikit-learn, and shows that `headrace fit` takes flat memory."""

from __future__ import annotations

import argparse
import time
from typing import Any

import numpy
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

import harness
from headrace.sklearn import Preprocessor

COLUMNS = 20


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
        "mean, standard": (
            Preprocessor(impute="mean", scale="standard"),
            make_pipeline(SimpleImputer(), StandardScaler()),
        ),
        "mean, median, mode, both scalers, both encoders": (mixed, ColumnTransformer(parts)),
    }


def best_of(runs: int, transformer: Any, data: Any) -> tuple[float, Any]:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        result = transformer.fit_transform(data)
        times.append(time.perf_counter() - started)
    return min(times), result


def peak_megabytes(block: Any, repeats: int) -> float:
    """Fits a file of a block of rows, repeated, with no median."""
    names = [f"c{i}" for i in range(COLUMNS)]
    text = "".join(",".join(f"{x:.3f}" for x in row) + "\n" for row in block).replace("nan", "")
    path, measurements = harness.folder() / "prepared.csv", ",".join(names[:16])
    with open(path, "w") as file:
        file.writelines([",".join(names) + "\n", *[text] * repeats])
    flags = ["--impute", f"mean:{measurements}", "--scale", f"standard:{measurements}", "--onehot", "c18,c19"]
    cost = harness.measure([harness.binary(), "fit", path, *flags], harness.folder() / "prepared.tftr")
    path.unlink()
    return cost.peak_mb


def contest(name: str, ours: Any, theirs: Any, data: Any, runs: int) -> list[str]:
    (our_time, got), (their_time, want) = best_of(runs, ours, data), best_of(runs, theirs, data)
    # Over a million rows, scikit-learn's running sums drift by up to 1e-11.
    numpy.testing.assert_allclose(got, want, rtol=1e-10, atol=1e-10)
    return [name, f"{our_time:.2f} s", f"{their_time:.2f} s", f"{their_time / our_time:.1f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    data = generate(arguments.rows)
    harness.table(
        [f"Fit and transform, {arguments.rows:,} × {COLUMNS}", "Headrace", "scikit-learn", "Ratio (goal: 2×)"],
        (contest(name, *pair, data, arguments.runs) for name, pair in contests().items()),
    )
    block = data[: max(1, arguments.rows // 100)]
    harness.table(
        ["`headrace fit` with no median", "Peak RSS"],
        ([f"{repeats * len(block):,} rows", f"{peak_megabytes(block, repeats):.0f} MB"] for repeats in (10, 100)),
    )


if __name__ == "__main__":
    main()
