"""AᵀA, the costliest part of least squares, summed over blocks of rows."""

from __future__ import annotations

import math
from functools import reduce

import numpy as np

from anfis_studio.fis.arrays import Floats, Indices
from anfis_studio.learn.model.algebra import Poll
from anfis_studio.learn.model.network import Network
from anfis_studio.learn.model.strengths import ProductRules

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
        # The factors index a stack of the terms' normalised memberships and [x, 1].
        factors = [*members, incidence.shape[1] + np.arange(size)]
        pairs, entries = [], np.zeros((rules, rules), dtype=np.int32)
        for factor in factors:
            first, second = np.triu_indices(len(factor))
            number = np.zeros((len(factor), len(factor)), dtype=np.int32)
            number[first, second] = number[second, first] = np.arange(len(first))
            pairs.append(factor[np.array([first, second])])
            entries *= len(first)
            if factor is not factors[-1]:
                chosen = incidence[:, factor].argmax(axis=1)
                entries += number[chosen][:, chosen]
        self._entries = (entries[:, None, :, None] + number[:, None, :]).reshape(rules * size, rules * size)
        self._first, self._second = np.hstack(pairs)
        sizes = [pair.shape[1] for pair in pairs]
        spans = [slice(end - count, end) for count, end in zip(sizes, np.cumsum(sizes), strict=True)]
        cut = min(range(1, len(sizes)), key=lambda at: math.prod(sizes[:at]) + math.prod(sizes[at:]))
        self._halves = spans[:cut], spans[cut:]

    def part(self, shares: Floats, x: Floats) -> Floats:
        stack = np.concatenate([self._marginal @ shares, self._network.basis(x)])
        products = stack.take(self._first, axis=0)
        products *= stack.take(self._second, axis=0)
        left, right = (reduce(_row_products, [products[span] for span in half]) for half in self._halves)
        return left @ right.T

    def matrix(self, total: Floats, poll: Poll) -> Floats:
        matrix = np.empty(self._entries.shape)
        for at in range(0, len(matrix), _BLOCK):
            poll()
            total.take(self._entries[at : at + _BLOCK], out=matrix[at : at + _BLOCK], mode="clip")
        return matrix


def _row_products(first: Floats, second: Floats) -> Floats:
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
