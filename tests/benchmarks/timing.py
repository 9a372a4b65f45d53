"""How the benchmarks measure."""

import time
import timeit
import tracemalloc

import numpy as np


def seconds(call, repeat=1, number=1):
    """The least processor time of one call."""
    return min(timeit.repeat(call, timer=time.process_time, number=number, repeat=repeat)) / number


def in_turns(calls, repeat, number=1):
    """The same for several calls, which take turns so that a busy spell of the machine slows all alike."""
    return np.min([[seconds(call, 1, number) for call in calls] for _ in range(repeat)], axis=0)


def megabytes(call):
    """The most memory that a call holds at once."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def data(rows, inputs, seed=0):
    """Noisy ripples in up to six of the inputs, which take many rules to follow."""
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    bends = np.sin(3 * x + 2 * np.roll(x, 1, axis=1))[:, :6].sum(axis=1)
    return x, bends + rng.normal(0, 0.1, rows)
