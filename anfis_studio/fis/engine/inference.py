"""Evaluating a system on rows of inputs, in blocks small enough to stay in the processor's cache."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Literal

import numpy as np

from anfis_studio.core.arrays import SHORT_BUFFER, Bools, Floats, reuse_large_blocks
from anfis_studio.core.errors import AnfisError
from anfis_studio.fis.engine.consequents import OUTPUTS, MamdaniOutput, SugenoOutput
from anfis_studio.fis.engine.intervals import (
    INTERVAL_OUTPUTS,
    IntervalMamdani,
    IntervalPremises,
    IntervalSugeno,
    halves,
)
from anfis_studio.fis.engine.premises import FEW_ROWS, Premises
from anfis_studio.fis.engine.rich import FormulaOutput, RichIntervalPremises, RichPremises
from anfis_studio.fis.engine.rule_grid import FactoredSums
from anfis_studio.fis.hedges import hedged
from anfis_studio.fis.plan import Plan
from anfis_studio.fis.support import Support

_BLOCK_VALUES = 125_000  # just under a megabyte, past which Windows maps fresh pages for each array
_NARROW = 8  # inputs, up to which NumPy is quicker down the columns than along each short row
FAINT = 1e-250  # below this, strengths may have lost digits to underflow
LIFTED = math.log(1e-200)  # where such strengths are moved to: still far below any output set's height
_QUIET = np.errstate(all="ignore")(copy_context)()  # Running in it is quicker than entering errstate.


@dataclass(frozen=True, eq=False)
class Inference:
    """Outputs, with the rows that should not be taken on trust."""

    rows: Floats  # (rows, inputs)
    outputs: Floats  # (rows, outputs)
    no_rule: Bools  # (rows, outputs): nothing fired, so the output is the middle of its range
    out_of_range: Bools  # (rows, inputs)
    unseen_sign: Bools  # (rows, outputs): a sign that the target never had in training
    support: Support | None = None  # of the training data; without it, no row is unfamiliar
    bounds: tuple[Floats, Floats] | None = None  # type-2: the interval whose middle is each output

    @cached_property
    def unfamiliar(self) -> Bools:
        """(rows,): unlike the training rows, even if each input is in range."""
        if self.support is None:
            return np.zeros(len(self.rows), dtype=bool)
        return self.support.distance(self.rows) > 1

    @cached_property
    def extrapolated(self) -> Bools:
        """(rows, inputs): out of range, and by more than ordinary new rows are after a small training set."""
        if self.support is None:
            return self.out_of_range
        return self.out_of_range & self.support.past_limits(self.rows)


@dataclass(frozen=True, eq=False)
class Layers:
    """The values in Jang's five layers. The first axis of every array is the row.

    Of a type-2 system, the memberships, strengths and aggregates are the upper ones.
    """

    memberships: tuple[Floats, ...]  # 1: per input, (rows, terms)
    strengths: Floats  # 2: (rows, rules)
    normalised: Floats  # 3: (rows, rules), summing to 1 where any rule fires
    rule_outputs: Floats | None  # Sugeno: (rows, rules, outputs), each rule's own answer
    weighted: Floats | None  # 4, Sugeno: (rows, rules, outputs), each rule's part of the output
    aggregates: Floats | None  # 4, Mamdani: (rows, sample points, outputs)
    outputs: Floats  # 5: (rows, outputs)
    bounds: tuple[Floats, Floats] | None = None  # type-2: the ends of the outputs' intervals
    lower: Layers | None = None  # type-2: the same, with the lower memberships, strengths and aggregates


def _block_rows(width: int) -> int:
    return max(_BLOCK_VALUES // width, min(64, 40 * _BLOCK_VALUES // width), 1)


def _blocks(rows: Floats, size: int) -> Iterator[tuple[slice, Floats]]:
    if len(rows) > FEW_ROWS:
        reuse_large_blocks()
    for start in range(0, len(rows), size):
        block = slice(start, start + size)
        yield block, np.ascontiguousarray(rows[block].T)


class Engine:
    """A system laid out as arrays. It keeps no state between calls, so threads can share it."""

    def __init__(self, plan: Plan) -> None:
        system = plan.definition
        if not system.rules:
            raise AnfisError(f"'{system.name}' has no rules yet, so there is nothing to evaluate.")
        self._interval = system.stage.has_interval
        kinds = (RichPremises, RichIntervalPremises) if plan.needs_circuit else (Premises, IntervalPremises)
        self.premises = kinds[self._interval](plan)
        self._has_lines, self._support = system.stage.has_lines, system.support
        stage = (INTERVAL_OUTPUTS if self._interval else OUTPUTS)[system.kind]
        self.consequents = [
            (FormulaOutput if any(term.shape == "equation" for term in variable.mfs) else stage)(plan, output)
            for output, variable in enumerate(system.outputs)
        ]
        self._takes_vectors = all(
            type(layer) in (Premises, *OUTPUTS.values()) for layer in (self.premises, *self.consequents)
        )
        self._hedges = [plan.hedged_votes(output) for output in range(len(system.outputs))]
        self._fallbacks = [variable.fallback for variable in system.outputs]
        low, high = np.array([variable.range for variable in system.inputs]).T
        slack = 1e-9 * (high - low)  # a range saved with 15 digits still holds its own data
        self._ranges = low - slack, high + slack
        self._limited = any(variable.margin is not None for variable in system.inputs + system.outputs)
        self._input_limits = np.array([variable.limits for variable in system.inputs]).T
        self._output_limits = np.array([variable.limits for variable in system.outputs]).T
        starts = accumulate((len(variable.mfs) for variable in plan.inputs), initial=0)
        self._term_rows = [slice(at, at + len(v.mfs)) for at, v in zip(starts, system.inputs, strict=False)]
        self._block = _block_rows(
            max(self.premises.width, *(consequent.width for consequent in self.consequents))
        )

    @cached_property
    def _factored(self) -> list[tuple[SugenoOutput, FactoredSums]]:
        """Every output with its shortcut, or else nothing."""
        sugeno = [consequent for consequent in self.consequents if isinstance(consequent, SugenoOutput)]
        pairs = [(each, sums) for each in sugeno if (sums := self.premises.factored(each.summands))]
        return pairs if len(pairs) == len(self.consequents) else []

    def votes(self, output: int, strengths: Floats) -> Floats:
        """The strengths, rules first, after the hedges in the rules' conclusions for that output."""
        if self._hedges[output]:
            strengths = strengths.copy()
            for hedges, rules in self._hedges[output].items():
                strengths[rules] = hedged(hedges, strengths[rules])
        return strengths

    def _crisp(self, rows: Floats) -> Iterator[tuple[slice, int, tuple[Floats, Floats]]]:
        """The values and their evidence, for each block and output."""
        if len(rows) > FEW_ROWS and self._factored:
            width = max(self.premises.table_width, *(sums.width for _, sums in self._factored))
            for block, columns in _blocks(rows, _block_rows(width)):
                table = self.premises.table(columns)
                for output, (sugeno, sums) in enumerate(self._factored):
                    yield block, output, sugeno.from_sums(sums(table), columns)
            return
        for block, columns in _blocks(rows, self._block):
            strengths = self.premises.strengths(columns)
            for output, consequent in enumerate(self.consequents):
                yield block, output, consequent.crisp(self.votes(output, strengths), columns)

    def _outside(self, rows: Floats) -> Bools:
        low, high = self._ranges
        order: Literal["F", "K"] = "F" if rows.shape[1] <= _NARROW else "K"
        return np.asarray(np.less(rows, low, order=order) | np.greater(rows, high, order=order))

    def held(self, rows: Floats) -> Floats:
        """The rows with each input within its margin. An infinite value still counts as missing."""
        return np.where(np.isinf(rows), rows, rows.clip(*self._input_limits)) if self._limited else rows

    def outputs(self, rows: Floats) -> tuple[Floats, Bools | None]:
        """(rows, outputs), and where no rule fired, or None if one always did."""
        values, no_rule = self._values(rows)
        return values[0], no_rule

    def _values(self, rows: Floats) -> tuple[Floats, Bools | None]:
        """(1, rows, outputs); a type-2 system has 3, for the ends of its intervals follow."""
        extrapolated = None
        if self._limited and (outside := self._outside(rows)).any():
            extrapolated, rows = np.flatnonzero(outside.any(axis=1)), rows.copy()
            rows[extrapolated] = self.held(rows[extrapolated])
        no_rule = None
        values = _QUIET.copy().run(self._one_row, rows) if len(rows) == 1 else None
        if values is None:
            values, no_rule = self._many_rows(rows)
        if extrapolated is not None:
            values[:, extrapolated] = values[:, extrapolated].clip(*self._output_limits)
        return values, no_rule

    @np.errstate(all="ignore")
    def _many_rows(self, rows: Floats) -> tuple[Floats, Bools | None]:
        values = np.empty((3 if self._interval else 1, len(rows), len(self.consequents)))
        no_rule = None
        if self._has_lines and len(rows) > SHORT_BUFFER and (self._block > SHORT_BUFFER or self._factored):
            np.setbufsize(SHORT_BUFFER)  # errstate puts it back
        for block, output, (crisp, evidence) in self._crisp(rows):
            values[:, block, output] = crisp
            if not np.minimum.reduce(evidence) > FAINT:
                faint = block.start + (evidence <= FAINT).nonzero()[0]
                for part, columns in _blocks(rows[faint], self._block):
                    values[:, faint[part], output], silent = self._from_logs(output, columns)
                    if silent.any():
                        no_rule = np.zeros(values.shape[1:], dtype=bool) if no_rule is None else no_rule
                        no_rule[faint[part], output] = silent
        if not math.isfinite(np.add.reduce(rows, axis=None)):
            missing = ~np.isfinite(rows).all(axis=1)
            values[:, missing] = np.nan
            if no_rule is not None:
                no_rule[missing] = False
                no_rule = no_rule if no_rule.any() else None
        return values, no_rule

    def _one_row(self, row: Floats) -> Floats | None:
        """The values without the bookkeeping of blocks; None if the row is faint or has a missing input."""
        values, inputs = np.empty((3 if self._interval else 1, 1, len(self.consequents))), row[0]
        columns, place = (inputs, 0) if self._takes_vectors else (row.T, slice(None))
        strengths = self.premises.strengths(columns)
        for output, consequent in enumerate(self.consequents):
            values[place, place, output], evidence = consequent.crisp(self.votes(output, strengths), columns)
            if not evidence > FAINT:
                return None
        return values if math.isfinite(sum(inputs.tolist())) else None

    def _from_logs(self, output: int, columns: Floats) -> tuple[Floats, Bools]:
        """Outputs of rows whose strengths underflow, and which of them truly fire nothing."""
        consequent = self.consequents[output]
        logs = self.premises.log_strengths(columns)
        if self._hedges[output]:
            logs = np.log(self.votes(output, np.exp(logs)))
        logs[~consequent.voters] = -np.inf
        strongest = self._upper(logs).max(axis=0)
        silent = ~(strongest > -np.inf)
        if consequent.scale_free:
            logs = logs - np.tile(strongest, self.premises.ends) + (0 if self._has_lines else LIFTED)
        values, evidence = consequent.crisp(np.exp(logs), columns)
        if consequent.scale_free or isinstance(consequent, FormulaOutput):
            silent |= evidence == 0
        return np.where(silent, self._fallbacks[output], values), silent

    def infer(self, rows: Floats) -> Inference:
        """The outputs with their marks."""
        (values, *ends), no_rule = self._values(rows)
        no_rule = np.zeros(values.shape, dtype=bool) if no_rule is None else no_rule
        signs = np.zeros_like(no_rule) if self._support is None else self._support.unseen_sign(values)
        bounds = (ends[0], ends[1]) if ends else None
        return Inference(rows, values, no_rule, self._outside(rows), signs, self._support, bounds)

    def _upper(self, values: Floats) -> Floats:
        return halves(values)[1] if self._interval else values

    @np.errstate(all="ignore")
    def _normalised(self, strengths: Floats, columns: Floats) -> Floats:
        """Each rule's share. A type-2 rule counts by the middle of its firing interval."""
        if self._interval:
            strengths = np.add(*halves(strengths))
        total = strengths.sum(axis=0)
        shares = strengths / total
        if (faint := total <= FAINT).any():
            logs = self.premises.log_strengths(columns[:, faint])
            logs = np.logaddexp(*halves(logs)) if self._interval else logs
            lifted = np.exp(logs - logs.max(axis=0))
            shares[:, faint] = np.nan_to_num(lifted / lifted.sum(axis=0))
        return shares

    def strength_blocks(self, rows: Floats) -> Iterator[Floats]:
        """(rules, rows) for a few rows at a time: a row takes memory for each condition and sample point."""
        for _, columns in _blocks(self.held(rows), self._block):
            with np.errstate(all="ignore"):
                strengths = self.premises.strengths(columns)
            yield self._upper(strengths)

    def strongest(self, rows: Floats) -> Floats:
        """Each row's strongest firing strength; of a type-2 system, the upper one."""
        return np.concatenate([np.empty(0), *(block.max(axis=0) for block in self.strength_blocks(rows))])

    @np.errstate(all="ignore")
    def layers(self, rows: Floats) -> Layers:
        """Every intermediate value. This holds rows x rules at once, so it is meant for a few rows."""
        columns = np.ascontiguousarray(self.held(rows).T)
        memberships, both = self.premises.memberships(columns), self.premises.strengths(columns)
        normalised, strengths = self._normalised(both, columns), self._upper(both)
        voted = [(each, self.votes(output, both)) for output, each in enumerate(self.consequents)]
        sugeno = [c.rule_outputs(columns) for c in self.consequents if isinstance(c, SugenoOutput)]
        mamdani = [c.aggregate(self._upper(votes)) for c, votes in voted if isinstance(c, MamdaniOutput)]
        weighted = []
        for values, (consequent, votes) in zip(sugeno, voted, strict=False):
            weights = normalised if consequent.scale_free else votes
            if votes is not both or isinstance(consequent, FormulaOutput):
                weights = np.where(np.isnan(values), 0, self._upper(votes))
                weights = weights / weights.sum(axis=0).clip(1e-308) if consequent.scale_free else weights
            weighted.append(np.where(weights == 0, 0, values * weights))
        parts = [c.parts(votes, columns) for c, votes in voted if isinstance(c, IntervalSugeno)]
        layers = Layers(
            memberships=self._by_input(self._upper(memberships)),
            strengths=strengths.T,
            normalised=normalised.T,
            rule_outputs=_by_row(sugeno),
            weighted=_by_row(parts or weighted),
            aggregates=_by_row(mamdani),
            outputs=self.outputs(rows)[0],
        )
        if not self._interval:
            return layers
        weakest = halves(both)[0]
        sets = [c.lower.aggregate(halves(votes)[0]) for c, votes in voted if isinstance(c, IntervalMamdani)]
        lowest = self._by_input(halves(memberships)[0])
        lower = replace(layers, memberships=lowest, strengths=weakest.T, aggregates=_by_row(sets))
        return replace(layers, lower=lower, bounds=self.infer(rows).bounds)

    def _by_input(self, memberships: Floats) -> tuple[Floats, ...]:
        return tuple(memberships[terms].T for terms in self._term_rows)


def _by_row(per_output: list[Floats]) -> Floats | None:
    return np.array(per_output).T if per_output else None
