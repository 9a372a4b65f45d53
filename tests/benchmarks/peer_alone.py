"""fuzzytool in a process of its own, as its users run it. Beside us it gains from how we warm up glibc."""

import pickle
import subprocess
import sys

import fuzzytool
from fuzzytool import serialize
from threadpoolctl import threadpool_limits

from tests.benchmarks.timing import in_turns, seconds


def fitted(x, y, mfs, epochs, rate=0.1):
    model = fuzzytool.ANFIS(x.shape[1], mfs, learning_rate=rate, ridge=1e-10)
    model.fit(x, y, epochs)
    return model


def batch(description, columns):
    system = serialize.from_dict(description)
    return seconds(lambda: system.predict(**columns), 7)


def epoch(x, y, mfs, epochs):
    longer, one = in_turns([lambda n=n: fitted(x, y, mfs, n) for n in (epochs + 1, 1)], 7)
    return (longer - one) / epochs


def alone(measure, *arguments):
    """The seconds that one of the measures above finds."""
    work = pickle.dumps((measure, arguments))
    return float(subprocess.check_output([sys.executable, "-m", __name__], input=work))


if __name__ == "__main__":
    with threadpool_limits(1):
        measure, arguments = pickle.load(sys.stdin.buffer)
        print(measure(*arguments))
