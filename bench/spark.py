"""Filter and aggregate many CSV files on Spark: Headrace beside Spark's own reader and SQL, on the same cluster."""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path
from typing import Any, Callable

import pyspark
from pyspark.sql import SparkSession

import data
import harness
import headrace

PIPELINE = 'csv | filter "qty > 50" | group-agg city sum:price:total count:*:n | jsonl'
QUERY = "SELECT city, sum(price) AS total, count(*) AS n FROM orders WHERE qty > 50 GROUP BY city"
COLUMNS = "id long, placed string, customer string, city string, qty int, price decimal(12,2), note string"


def start(master: str, home: Path) -> SparkSession:
    settings = {"spark.master": master, "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    if master.startswith("local"):
        # The workers of a local cluster keep their executors' folders under SPARK_HOME.
        for name in "bin", "jars", "python":
            (home / name).symlink_to(Path(pyspark.__file__).parent / name)
        (home / "RELEASE").touch()
        os.environ.update(SPARK_HOME=str(home), SPARK_SCALA_VERSION="2.13", PYSPARK_PYTHON=sys.executable)
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1")
        settings |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    settings["spark.scheduler.minRegisteredResourcesRatio"] = "1"
    settings["spark.sql.warehouse.dir"] = str(home / "warehouse")
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def bytes_shuffled(spark: SparkSession) -> int:
    """All that the session's tasks have written to shuffles so far, as Spark counts it."""
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(False)
    return sum(executors.apply(i).totalShuffleWrite() for i in range(executors.size()))


def answers(folder: Path) -> list[Any]:
    lines = (line for part in folder.glob("part-*") for line in part.read_text(encoding="utf-8").splitlines())
    return sorted(tuple(json.loads(line, parse_float=Decimal).values()) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000, help="in all files together")
    parser.add_argument("--files", type=int, default=16)
    parser.add_argument("--runs", type=int, default=2, help="the fastest counts, so the first warms Spark up")
    parser.add_argument("--master", default="local-cluster[2,1,1024]")
    flags = parser.parse_args()
    os.environ["HEADRACE_BINARY"] = harness.binary()
    one = data.path("orders.csv", flags.rows // flags.files)
    with tempfile.TemporaryDirectory(dir=harness.folder()) as scratch:
        home, out = Path(scratch), Path(scratch, "out")
        files = [str(home / f"orders-{i}.csv") for i in range(flags.files)]
        for name in files:
            os.link(one, name)
        spark = start(flags.master, home)
        spark.conf.set("spark.sql.shuffle.partitions", 2 * spark.sparkContext.defaultParallelism)

        def with_headrace() -> None:
            headrace.pipeline(PIPELINE, engine="spark").run(input_files=files, output_dir=out / "ours", overwrite=True)

        def with_sql() -> None:
            spark.read.csv(files, COLUMNS, header=True, escape='"').createOrReplaceTempView("orders")
            spark.sql(QUERY).write.json(str(out / "theirs"), mode="overwrite")

        def measure(name: str, run: Callable[[], None]) -> list[str]:
            times, before = [], bytes_shuffled(spark)
            for _ in range(flags.runs):
                started = time.perf_counter()
                run()
                times.append(time.perf_counter() - started)
            shuffled = (bytes_shuffled(spark) - before) // flags.runs
            return [name, f"{min(times):.2f}", f"{megabytes / min(times):.0f}", f"{shuffled:,}"]

        megabytes = one.stat().st_size * flags.files / 1e6
        try:
            rows = [measure("Spark's CSV reader and SQL, types stated", with_sql), measure("Headrace", with_headrace)]
        finally:
            spark.stop()
        if not answers(out / "ours") or answers(out / "ours") != answers(out / "theirs"):
            sys.exit("the answers differ")
    print(f"{flags.files} files, {megabytes:.0f} MB, on {flags.master}")
    harness.table(["Engine", "Seconds", "MB/s", "Bytes shuffled"], rows)


if __name__ == "__main__":
    main()
