"""Data made from formulas, shared by the tests and the benchmarks."""

from itertools import product

import numpy as np

from anfis_studio.learn.objective.rows import Rows, raw_units


def rmse(predicted, actual):
    return float(np.sqrt(np.mean(np.square(np.ravel(predicted) - np.ravel(actual)))))


def percentage_error(predicted, actual):
    return float(100 * np.mean(np.abs(np.ravel(predicted) / actual - 1)))


def rows_of(x, y):
    y = y.reshape(len(x), -1)
    return Rows(np.vstack([x.T, np.ones(len(x))]), y.T.copy(), raw_units(x.shape[1], y.shape[1]), False)


def table(path):
    values = np.loadtxt(path, delimiter=",", skiprows=1, encoding="utf-8")
    return values[:, :-1], values[:, -1]


def smooth(rows=200, seed=0, noise=0.02, inputs=3):
    """A bend in one input and a product of two more. A straight line misses it by about 0.35."""
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    return x, 10 + np.sin(4 * x[:, 0]) + x[:, 1] * x[:, -1] + rng.normal(0, noise, rows)


def rings(rows=200, seed=0):
    """Three classes by distance from the origin, which no straight lines can part."""
    x = np.random.default_rng(seed).uniform(-1, 1, (rows, 2))
    return x, np.array(["inner", "middle", "outer"])[np.digitize(np.hypot(*x.T), [0.6, 0.95])]


def sinc():
    """Jang's first example."""
    x = np.array(list(product(range(-10, 11, 2), repeat=2)), dtype=float)
    return x, np.sinc(x / np.pi).prod(axis=1)


def three_inputs(check=False):
    """Jang's second example: a lattice, or the points between its levels."""
    x = np.array(list(product(np.arange(1.5, 6) if check else np.arange(1.0, 7), repeat=3)))
    return x, (1 + x[:, 0] ** 0.5 + 1 / x[:, 1] + x[:, 2] ** -1.5) ** 2


def plant(u):
    """The unknown part of the plant in Jang's third example."""
    return 0.6 * np.sin(np.pi * u) + 0.3 * np.sin(3 * np.pi * u) + 0.1 * np.sin(5 * np.pi * u)


def plant_input():
    """The 700 steps of Jang's third example; he stops learning after 250."""
    k = np.arange(1, 701)
    slow = np.sin(2 * np.pi * k / 250)
    return np.where(k < 500, slow, 0.5 * slow + 0.5 * np.sin(2 * np.pi * k / 25))


def plant_output(forcing):
    """y(k+1) = 0.3 y(k) + 0.6 y(k-1) + forcing(k)."""
    y = [0.0, 0.0]
    for value in np.ravel(forcing):
        y.append(0.3 * y[-1] + 0.6 * y[-2] + value)
    return np.array(y[2:])


def plant_points(check=False):
    """50 even points of the plant's function, or their midpoints."""
    u = np.linspace(-1, 1, 50)
    u = (u[1:] + u[:-1]) / 2 if check else u
    return u, plant(u)


def wave(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 2))
    return x, np.sin(2 * np.pi * x[:, 0]) * np.cos(2 * np.pi * x[:, 1]) + rng.normal(0, 0.05, rows)


def six_inputs(rows, seed):
    x = np.random.default_rng(seed).uniform([1, 1, 0, 0, 0, 0], [5, 5, 4, 0.6, 1, 1.2], (rows, 6))
    return x, x[:, 0] + np.sqrt(x[:, 1]) + x[:, 2] * x[:, 3] + 2 * np.exp(2 * (x[:, 4] - x[:, 5]))


def strongest_rule_alone(system, x):
    """(rows, outputs): what a reader gets who uses only the rule that fires most."""
    strongest, rows = system.layers(x).strengths.argmax(axis=1), np.c_[x, np.ones(len(x))]
    outputs = []
    for at, output in enumerate(system.outputs):
        lines = np.array([output.mfs[rule.consequent[at] - 1].params for rule in system.rules])
        outputs.append((lines[strongest] * rows[:, -lines.shape[1] :]).sum(axis=1))
    return np.transpose(outputs)
