"""Time reading and writing a large table, beside pandas told everything about the file. Best of three reads.

Run: python -m tests.benchmarks.reading [ROWS]
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from anfis_studio.core.pacing import between_pieces
from anfis_studio.data.read.reader import read_table
from anfis_studio.data.table import Column, Table
from anfis_studio.data.writing import table_text, write_table
from anfis_studio.gui.qt.jobs import give_way


def timed(work):
    """CPU and wall seconds of the work on a thread, and the most CPU time without a turn for this one."""
    with ThreadPoolExecutor(1, initializer=between_pieces.set, initargs=(give_way,)) as pool:
        began = time.perf_counter()
        start = last = time.process_time()
        job, longest = pool.submit(work), 0.0
        while not job.done():
            time.sleep(0.005)
            now = time.process_time()
            longest, last = max(longest, now - last), now
        job.result()
    return last - start, time.perf_counter() - began, longest


def numbers(values):
    return tuple(Column(f"x{i}", "number", column.copy()) for i, column in enumerate(values.T))


def report(label, ours, theirs):
    runs = [(timed(ours), timed(theirs)) for _ in range(3 if label.startswith("read") else 1)]
    (seconds, wall, stall), (reference, their_wall, _) = map(min, zip(*runs, strict=True))
    print(
        f"{label:34} {seconds:5.2f} s  {seconds / reference:5.2f} x pandas  "
        f"wall {wall:5.2f} s  {wall / their_wall:5.2f} x pandas  stall {stall * 1000:3.0f} ms"
    )


def main(rows, path):
    rng = np.random.default_rng(0)
    values = rng.normal(50, 20, (rows, 10))
    full, short = Table(numbers(values)), Table(numbers(values.round(4)))
    times = np.datetime_as_string(np.datetime64("2024-01-01T00:00:00") + np.arange(rows)).astype(object)
    kinds = rng.choice(np.array(["low", "mid", "high"], dtype=object), rows)
    mixed = Table((Column("time", "date", times), Column("kind", "text", kinds), *short.columns[2:]))
    text = table_text(short)
    files = {
        "4 decimals": (text, {}),
        "17 digits": (table_text(full), {}),
        "semicolons, decimal commas": (
            text.replace(",", ";").replace(".", ","),
            {"sep": ";", "decimal": ","},
        ),
        "spaces": (text.replace(",", "  "), {"sep": r"\s+"}),
        "dates and text": (table_text(mixed), {}),
        "an unused last name": (text.replace("\n", ",Comment\n", 1), {}),
        "stray words in every column": (text.replace(",50.12,", ",ERR,"), {"low_memory": False}),
    }
    for label, (content, options) in files.items():
        path.write_text(content, encoding="utf-8")
        report(f"read, {label}", partial(read_table, path), partial(pd.read_csv, path, **options))
    report(
        "write, 17 digits",
        partial(write_table, full, path),
        partial(full.to_frame().to_csv, path, index=False),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000, Path(folder) / "table.csv")
