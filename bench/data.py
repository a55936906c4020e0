"""Generates the benchmarks' inputs, the same on every run."""

from __future__ import annotations

import functools
import gzip
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from harness import folder

ENGLISH = "urgent parcel return porch signed damaged wrap ring twice behind gate fridge naïve Maße".split()
WORLD = "заказ доставка 注文 配達 παραγγελία 주문 ऑर्डर طلب größe посылка 支払い 快递".split()
BLOCK_ROWS = 500_000


def phrases(random: Any, rows: int, words: list[str], most: int, joints: list[str]) -> Any:
    choices = [str(random.choice(joints)).join(random.choice(words, random.integers(most + 1))) for _ in range(2000)]
    return pl.Series([phrase or None for phrase in choices]).gather(random.integers(len(choices), size=rows))


def coded(prefix: str, numbers: Any) -> Any:
    return prefix + pl.Series(numbers).cast(pl.String).str.zfill(8)


def orders(rows: int, words: list[str] = ENGLISH, long_notes: bool = False) -> Iterator[Any]:
    """Blocks of orders, with 200 cities and ten orders to a customer."""
    random = np.random.default_rng(7)
    cities = pl.Series([f"{words[i % len(words)].title()} {i}" for i in range(200)])
    for start in range(0, rows, BLOCK_ROWS):
        count = min(BLOCK_ROWS, rows - start)
        ids = pl.Series(np.arange(start + 1, start + count + 1))
        cents = pl.Series(random.integers(1, 500_000, size=count))
        most, joints = (60, [" ", ", ", "\n", '" ']) if long_notes else (3, [" "] * 9 + [", "])
        yield pl.DataFrame(
            {
                "id": ids,
                "placed": ((1_650_000_000 + ids * 5) * 10**6).cast(pl.Datetime("us")).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
                "customer": coded("C", random.integers(max(rows // 10, 1), size=count)),
                "city": cities.gather(random.integers(200, size=count)),
                "qty": random.integers(1, 101, size=count),
                "price": (cents // 100).cast(pl.String) + "." + (cents % 100).cast(pl.String).str.zfill(2),
                "note": phrases(random, count, words, most, joints),
            }
        )


def tenth(rows: int) -> Iterator[Any]:
    for start, block in zip(range(0, rows // 10, BLOCK_ROWS), orders(rows)):
        yield block.head(rows // 10 - start)


def customers(rows: int) -> Iterator[Any]:
    random, count = np.random.default_rng(8), max(rows // 10, 1)
    segments = pl.Series(["retail", "trade", "public"]).gather(random.integers(3, size=count))
    since = random.integers(1990, 2026, size=count)
    yield pl.DataFrame({"customer": coded("C", np.arange(count)), "segment": segments, "since": since})


ACCOUNT_BYTES = 80


def accounts(rows: int) -> Iterator[Any]:
    """As many customers as rows, each of ACCOUNT_BYTES."""
    random = np.random.default_rng(9)
    remarks = pl.Series([" ".join(random.choice(ENGLISH[:-2], 20))[: ACCOUNT_BYTES - 17] + "." for _ in range(2000)])
    for start in range(0, rows, BLOCK_ROWS):
        numbers = np.arange(start, min(start + BLOCK_ROWS, rows))
        since, chosen = random.integers(1990, 2026, size=len(numbers)), random.integers(2000, size=len(numbers))
        yield pl.DataFrame({"customer": coded("C", numbers), "since": since, "remarks": remarks.gather(chosen)})


def wide(rows: int) -> Iterator[Any]:
    for block in orders(rows // 12):
        more = [(pl.col("id") * (7 + i) % 10 ** (2 + i % 6)).alias(f"x{i}") for i in range(100 - block.width)]
        yield block.with_columns(more)


def write_csv(blocks: Callable[[int], Iterator[Any]], rows: int, file: BinaryIO, **options: Any) -> None:
    for i, block in enumerate(blocks(rows)):
        block.write_csv(file, include_header=i == 0, **options)


def write_jsonl(rows: int, file: BinaryIO, nested: bool = False) -> None:
    for block in orders(rows // 2):
        block = block.with_columns(pl.col("price").cast(pl.Float64))
        if nested:
            block = block.select(
                "id", "placed", "note", buyer=pl.struct("customer", "city"), item=pl.struct("qty", "price")
            )
        block.write_ndjson(file)


def write_gzip(rows: int, file: BinaryIO) -> None:
    with (
        open(path("orders.csv", rows), "rb") as plain,
        gzip.GzipFile(fileobj=file, mode="wb", compresslevel=3) as packed,
    ):
        shutil.copyfileobj(plain, packed)


WRITERS: dict[str, Callable[[int, BinaryIO], None]] = {
    "orders.csv": functools.partial(write_csv, orders),
    "tenth.csv": functools.partial(write_csv, tenth),
    "customers.csv": functools.partial(write_csv, customers),
    "accounts.csv": functools.partial(write_csv, accounts),
    "wide.csv": functools.partial(write_csv, wide),
    "quoted.csv": functools.partial(write_csv, orders, quote_style="always"),
    "crlf.csv": functools.partial(write_csv, orders, line_terminator="\r\n"),
    "semicolons.csv": functools.partial(write_csv, orders, separator=";"),
    "long.csv": functools.partial(write_csv, lambda rows: orders(rows // 4, long_notes=True)),
    "world.csv": functools.partial(write_csv, lambda rows: orders(rows, WORLD)),
    "orders.jsonl": write_jsonl,
    "nested.jsonl": functools.partial(write_jsonl, nested=True),
    "orders.csv.gz": write_gzip,
    "orders.parquet": lambda rows, file: pl.read_csv(path("orders.csv", rows)).write_parquet(file),
}


def path(name: str, rows: int) -> Path:
    """One of the inputs, made if need be. Those with longer rows have fewer, so that all are of a like size."""
    target = folder() / f"{rows}-{name}"
    if not target.exists():
        unfinished = target.with_suffix(".part")
        with open(unfinished, "wb") as file:
            WRITERS[name](rows, file)
        unfinished.rename(target)
    return target
