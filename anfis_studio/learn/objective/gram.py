"""AᵀA, the costliest part of least squares, summed over blocks of rows."""

from __future__ import annotations

import math
from functools import cache, reduce

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.objective.latest import keeping_latest
from anfis_studio.learn.objective.network import Network
from anfis_studio.learn.objective.strengths import ProductRules

_FEWEST_GRID_RULES = 12
_FEWEST_PAIRED = 7
_BLOCK = 512


class Gram:
    """Any rule table."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def part(self, shares: Floats, x: Floats) -> Floats:
        """One block's contribution, in a form that adds up."""
        design = self._network.design(shares, x)
        return design @ design.mT

    def matrix(self, total: Floats, poll: Poll) -> Floats:
        """AᵀA from the sum of the parts."""
        return total


class GridGram(Gram):
    """A full grid, whose shares are a Kronecker product over the inputs.

    An entry of AᵀA then depends only on an unordered pair of terms per input and an unordered pair of
    [x, 1], so only those distinct sums are formed, as one product of two halves.
    """

    def __init__(self, network: Network, incidence: Floats, members: list[Indices]) -> None:
        super().__init__(network)
        self._marginal = np.ascontiguousarray(incidence.T)
        rules, size = len(incidence), network.lines.size
        pairs, entries = [], np.zeros((rules, rules), dtype=np.int32)
        for terms in members:
            places, numbers = unordered_pairs(len(terms))
            chosen = incidence[:, terms].argmax(axis=1)
            entries *= places.shape[1]
            entries += numbers.astype(entries.dtype)[chosen][:, chosen]
            pairs.append(terms[places])
        self._term_pairs = np.hstack(pairs)
        basis_pairs, self._basis_numbers = unordered_pairs(size)
        self._basis_products = keeping_latest(lambda x: pair_products(network.basis(x), basis_pairs))
        # AᵀA is made of runs as long as a line: one for each rule, coefficient and other rule.
        self._runs = (size * entries[:, None] + np.arange(size, dtype=np.int32)[:, None]).reshape(-1, rules)
        sizes = [pair.shape[1] for pair in pairs]
        self._spans = [slice(end - count, end) for count, end in zip(sizes, np.cumsum(sizes), strict=True)]
        sizes.append(basis_pairs.shape[1])
        self._cut = min(range(1, len(sizes)), key=lambda at: math.prod(sizes[:at]) + math.prod(sizes[at:]))

    def part(self, shares: Floats, x: Floats) -> Floats:
        products = pair_products(self._marginal.dot(shares), self._term_pairs)
        factors = [*(products[span] for span in self._spans), self._basis_products(x)]
        return reduce(row_products, factors[: self._cut]).dot(reduce(row_products, factors[self._cut :]).T)

    def matrix(self, total: Floats, poll: Poll) -> Floats:
        size = len(self._basis_numbers)
        runs = total.reshape(-1, size * (size + 1) // 2).take(self._basis_numbers, axis=1).reshape(-1, size)
        matrix = np.empty((*self._runs.shape, size))
        for at in range(0, len(matrix), _BLOCK):
            poll()
            runs.take(self._runs[at : at + _BLOCK], axis=0, out=matrix[at : at + _BLOCK], mode="clip")
        return matrix.reshape(len(matrix), -1)


@cache
def unordered_pairs(count: int) -> tuple[Indices, Indices]:
    """(2, pairs): the unordered pairs of that many things; and (count, count): the number of each pair."""
    first, second = pairs = np.array(np.triu_indices(count))
    numbers = np.zeros((count, count), dtype=np.intp)
    numbers[first, second] = numbers[second, first] = np.arange(len(first))
    return pairs, numbers


def pair_products(values: Floats, pairs: Indices) -> Floats:
    """The product of each of those pairs of rows."""
    products = values.take(pairs[0], axis=0)
    products *= values.take(pairs[1], axis=0)
    return products


def row_products(first: Floats, second: Floats) -> Floats:
    """The product of every row of the first with every row of the second."""
    return (first[:, None] * second).reshape(-1, first.shape[1])


def gram_for(network: Network) -> Gram:
    """The quickest way to AᵀA for this rule table."""
    rules = network.rules
    if not (isinstance(rules, ProductRules) and network.averages and rules.weights is None):
        return Gram(network)
    incidence, columns = rules.incidence, np.array([column for column, _ in network.terms.keys])
    members = [(columns == column).nonzero()[0] for column in np.unique(columns)]
    full = (
        len(members) > 1
        and _FEWEST_GRID_RULES <= len(incidence) == math.prod(map(len, members))
        and incidence.sum() == len(incidence) * len(members)
        and len({row.tobytes() for row in incidence}) == len(incidence)
    )
    if full:
        return GridGram(network, incidence, members)
    # Any rules are a grid of one input. Their pairs are worth forming while they are few beside the lines.
    count, size = len(incidence), network.lines.size
    if size >= _FEWEST_PAIRED and _FEWEST_PAIRED <= count <= 2 * size + 2:
        return GridGram(network, np.eye(count), [np.arange(count)])
    return Gram(network)
