"""The search for a layout: split the most promising rule, join the least useful, and keep the best size."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from anfis_studio.learn.auto.readable.fitting import LayoutFit
from anfis_studio.learn.auto.readable.splits import RuleSplit, best_splits, cheapest_merges
from anfis_studio.learn.auto.readable.tuning import tuned

PATIENCE = 3  # splits past the best size
FIRST_PATIENCE = 6  # past one rule: a bump or a chequerboard shows only after several splits
EXTRA_SPLITS = 3  # splits past the most rules, which merges then take back
RESCORED = 6  # rules whose splits are scored afresh each time
TRIED = 2  # splits that are fitted
_SMALL_FIT = 64_000  # rows times coefficients
STEPS = 3  # of tuning, after each split or merge


class GrowthSearch:
    """``best`` is the best fit so far, ``by_size`` the best with each number of rules, and ``met`` all."""

    def __init__(
        self, first: LayoutFit, most_rules: int, most_terms: int, show: Callable[[LayoutFit, int], None]
    ) -> None:
        """``show`` is given the best fit, and the number of rules being tried."""
        self._most_rules, self._most_terms, self._show = most_rules, most_terms, show
        self.best = self._here = first
        self.by_size, self.met = {len(first.layout): first}, [first]
        self._promise = [math.inf] * len(first.layout)  # each rule's best gain when it was last scored
        show(self.best, len(first.layout))

    def run(self) -> LayoutFit:
        """The best fit, fully tuned."""
        self.explore()
        return self.polished()

    def begun_at(self, first: LayoutFit) -> GrowthSearch:
        """Another search within the same limits, which goes on showing this one's best fit."""
        return GrowthSearch(
            first, self._most_rules, self._most_terms, lambda *_: self._show(self.best, self._most_rules)
        )

    def explore(self, *, overshoot: bool = True) -> None:
        """Split until that stops paying, then merge back. To ``overshoot`` is to go further both ways."""
        if self._most_rules > 1 and self._most_terms > 1:
            while len(self._here.layout) < self._largest(EXTRA_SPLITS * overshoot) and self._split():
                pass
            while len(self._here.layout) > max(len(self.best.layout) - overshoot, 2) and self._merge():
                pass

    def regrow(self, rng: np.random.Generator) -> None:
        """Take a random term out of the best layout, with its rules, and explore from there.

        A term of many rules is more likely, since a search from few rules fewer mostly finds them again.
        """
        layout = self.best.layout
        terms = [
            (column, term)
            for column, count in enumerate(layout.boxes.counts)
            for term in range(count + 1)
            if count
        ]
        choices = [layout.without_term(*term)[0] for term in terms]
        odds = np.square([len(layout) - len(choice) + 0.1 for choice in choices])
        smaller = choices[rng.choice(len(choices), p=odds / odds.sum())]
        self._promise, self.met = [math.inf] * len(smaller), [self.best]  # earlier fits would fill the memory
        self._reach(self.best.at(smaller))
        self.explore(overshoot=False)

    def polished(self) -> LayoutFit:
        """The best fit so far, fully tuned."""
        return tuned(self.best, 8, 0.0005).settled()

    def _largest(self, extra_splits: int) -> int:
        size = len(self.best.layout)
        return min(size + (PATIENCE if size > 1 else FIRST_PATIENCE), self._most_rules + extra_splits)

    def _reach(self, fit: LayoutFit) -> None:
        self._here = fit = tuned(fit, STEPS).settled()
        size = len(fit.layout)
        self.met.append(fit)
        if size <= self._most_rules and fit.score < self.by_size.setdefault(size, fit).score:
            self.by_size[size] = fit
        self.best = min(self.by_size.values(), key=lambda each: each.score)
        self._show(self.best, min(size, self._most_rules))

    def _split(self) -> bool:
        fit, found = self._here, list[RuleSplit]()
        # Gains are in units of the noise, which falls with each split. Promises must outlast that.
        noise = math.exp(np.log(fit.prior.noise).mean())
        for rule in sorted(range(len(self._promise)), key=lambda rule: -self._promise[rule])[:RESCORED]:
            splits = best_splits(fit, rule, self._most_terms)
            self._promise[rule] = splits[0].gain * noise if splits else -math.inf
            found += splits
        if not found:
            return False
        found.sort(key=lambda split: -split.gain)
        # Tuning a trial is slow in a large fit, where the slopes make up for a misplaced transition anyway.
        steps = int(len(fit.task) * fit.lines[0].size <= _SMALL_FIT)
        trials = [(tuned(fit.at(split.applied_to(fit.layout)), steps), split.rule) for split in found[:TRIED]]
        chosen, rule = min(trials, key=lambda trial: trial[0].rank)
        self._promise[rule] = math.inf
        self._promise.append(math.inf)
        self._reach(chosen)
        return True

    def _merge(self) -> bool:
        fit = self._here
        trials = [
            (fit.at(fit.layout.merged(low, high)), low, high) for _, low, high in cheapest_merges(fit)[:2]
        ]
        if not trials:
            return False
        chosen, low, high = min(trials, key=lambda trial: trial[0].rank)
        self._promise[low] = math.inf
        del self._promise[high]
        self._reach(chosen)
        return True
