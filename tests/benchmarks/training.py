"""Training speed, beside fuzzytool, on one thread: python -m tests.benchmarks.training [--wide] [--million]

``--wide`` times every method and structure on small and large data, with the longest wait for Stop.
"""

import argparse
import time
import tracemalloc

import fuzzytool
import numpy as np
from threadpoolctl import threadpool_limits

from anfis_studio.learn.catalogue import METHODS, STRUCTURES
from anfis_studio.learn.refit import refit
from anfis_studio.learn.structures import build, grid
from anfis_studio.learn.training import train
from tests.conftest import SHARED
from tests.learn.problems import rmse, table


def seconds(call, repeat=1):
    times = []
    for _ in range(repeat):
        began = time.process_time()
        call()
        times.append(time.process_time() - began)
    return min(times)


def megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def data(rows, inputs):
    rng = np.random.default_rng(0)
    x = rng.random((rows, inputs))
    bends = np.sin(3 * x + 2 * np.roll(x, 1, axis=1))[:, :6].sum(axis=1)
    return x, bends + rng.normal(0, 0.1, rows)


def peer(x, y, mfs, epochs, rate=0.1):
    model = fuzzytool.ANFIS(x.shape[1], mfs, learning_rate=rate, ridge=1e-10)
    model.fit(x, y, epochs)
    return model


def hybrid_epoch(rows, mfs, epochs):
    """The cost of an epoch is the difference between a longer run and a run of one."""
    x, y = data(rows, 4)
    start = grid(x, y, mfs, "gaussmf")
    runs = (lambda n: train(x, y, start=start, method="hybrid", epochs=n), lambda n: peer(x, y, mfs, n))
    repeat = 5 if rows < 1000 else 1
    ours, theirs = (
        (seconds(lambda run=run: run(epochs + 1), repeat) - seconds(lambda run=run: run(1), repeat)) / epochs
        for run in runs
    )
    memory = [megabytes(lambda run=run: run(2)) for run in runs]
    print(
        f"hybrid epoch, {rows:,} rows, {mfs**4} rules: {1e3 * ours:.3g} ms against {1e3 * theirs:.3g} ms, "
        f"{theirs / ours:.1f}x; {memory[0]:.0f} MB against {memory[1]:.0f} MB"
    )


def mackey_glass():
    learn, check = (table(SHARED / "jang" / f"mackey_glass_{part}.csv") for part in ("train", "check"))
    epochs = int(np.argmax(train(*learn, method="lm", check=check).check_rmse <= 0.0015)) + 1
    ours = seconds(lambda: train(*learn, method="lm", epochs=epochs), 5)
    needed = next(
        n for n in range(25, 501, 25) if rmse(peer(*learn, 2, n, 1e4).predict(check[0]), check[1]) <= 0.0015
    )
    theirs, whole = (seconds(lambda n=n: peer(*learn, 2, n, 1e4), 3) for n in (needed, 500))
    print(
        f"Mackey-Glass to 0.0015: {1e3 * ours:.3g} ms; {theirs / ours:.0f}x the peer's first {needed} "
        f"epochs, {whole / ours:.0f}x its whole tuned run"
    )


def auto(rows, inputs):
    x, y = data(rows, inputs)
    print(f"Auto, {rows:,} x {inputs}: {seconds(lambda: print(train(x, y), end=' ')):.2f} s", end="")
    print(f", {megabytes(lambda: train(x, y)):.0f} MB" if rows > 1e5 else "")


def drag():
    x, y = data(1000, 8)
    result = train(x, y, structure="kmeans", rules=16, epochs=2)
    taken = seconds(lambda: refit(result.system, x, y, result.state), 20)
    print(f"refit, 1,000 x 8, 16 rules: {1e3 * taken:.1f} ms")


def waits(job, *arguments, **settings):
    """The time of a job, and the longest stretch in which it could not have been stopped."""
    moments = [time.process_time()]
    job(*arguments, should_stop=lambda: moments.append(time.process_time()), **settings)
    moments.append(time.process_time())
    return f"{moments[-1] - moments[0]:8.2f} ({np.diff(moments).max():.2f})"


def wide():
    sizes = [(20, 1), (2000, 4), (20_000, 4), (2000, 40)]
    print(f"{'seconds (wait)':14}", *(f"{f'{rows:,} x {inputs}':>15}" for rows, inputs in sizes))
    for method in METHODS:
        epochs = None if method == "auto" else 1 if method == "online" else 5
        settings = {"method": method, "epochs": epochs} | (
            {"structure": "kmeans"} if method == "matlab" else {}
        )
        print(f"{method:14}", *(waits(train, *data(*size), **settings) for size in sizes), flush=True)
    for structure in STRUCTURES:
        cases = sizes[:-1] if structure in ("grid", "subtractive") else sizes
        print(f"{structure:14}", *(waits(build, structure, *data(*size)) for size in cases), flush=True)
    print(
        "lm, 2,025 constant rules",
        waits(train, *data(5000, 2), method="lm", mfs=45, consequents="constant", epochs=3),
    )
    print(
        "hybrid, 4,608 coefficients",
        waits(train, *data(2000, 8), method="hybrid", mfs="4,2,2,2,2,2,2,2", epochs=2),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--million", action="store_true")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        if arguments.wide:
            return wide()
        if arguments.million:
            return auto(1_000_000, 10)
        for case in ((500, 2, 200), (10_000, 3, 10), (100_000, 3, 2)):
            hybrid_epoch(*case)
        if SHARED.is_dir():
            mackey_glass()
        auto(1000, 8)
        auto(100_000, 10)
        return drag()


if __name__ == "__main__":
    main()
