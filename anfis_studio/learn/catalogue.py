"""The training methods and structures on offer, and their options.

Forms, the command line and validation all read these tables. Nothing here imports NumPy.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from anfis_studio.core.errors import AnfisError

TASKS = ("regression", "classification")
# Kinds of start: a plain Sugeno system, any other whose outputs move smoothly with its terms, and the rest.
Start = Literal["sugeno", "smooth", "stepped"]


@dataclass(frozen=True)
class Option:
    """One setting. A default of None means that it is chosen from the data."""

    name: str
    label: str
    kind: type
    default: Any
    help: str
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    per_input: bool = False  # takes one value, or one per input: a sequence, or text such as "2,3,2"

    def checked(self, value: Any) -> Any:
        """``value`` as this option's kind (a tuple of them if ``per_input``), or a refusal by name."""
        if value is None:
            value = self.default
        if value is None:
            return None
        if not self.per_input:
            return self._single(value)
        if isinstance(value, str):
            value = value.strip("[]() ").replace(",", " ").split()
        return tuple(map(self._single, value if isinstance(value, Iterable) else [value]))

    def _single(self, value: Any) -> Any:
        if self.kind in (str, bool):
            allowed = self.choices or (True, False)
            if isinstance(value, list | tuple) or value not in allowed:
                raise AnfisError(f"'{self.name}' must be one of {_listed(allowed)}, not {value!r}.")
            return self.kind(value)
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        low = -math.inf if self.minimum is None else self.minimum
        high = math.inf if self.maximum is None else self.maximum
        if not (math.isfinite(number) and low <= number <= high and self.kind(number) == number):
            what = "a whole number" if self.kind is int else "a number"
            raise AnfisError(f"'{self.name}' must be {what} from {low:,} to {high:,}, not {value!r}.")
        return self.kind(number)


@dataclass(frozen=True)
class Choice:
    """A method or a structure."""

    name: str
    label: str
    summary: str
    options: tuple[Option, ...]
    chooses_rules: bool = False  # a method that needs no structure
    refuses_structure: str = ""  # why, for such a method that does not give way to lm when there is one
    tunes: tuple[Start, ...] = ("sugeno",)  # the starts that any other method takes
    resumes_readable: bool = False
    as_matlab: bool = False  # in raw units, on every row, and with no margins

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A checked value for each of its options: the one given, or the default."""
        return {option.name: option.checked(given.get(option.name)) for option in self.options}


def _listed(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))


def choose(table: Mapping[str, Choice], name: str, what: str) -> Choice:
    """The entry called ``name``, or a refusal that lists the others."""
    if not isinstance(name, str) or name not in table:
        raise AnfisError(f"There is no {what} {name!r}. Use one of: {_listed(table)}.")
    return table[name]


def refuse_unknown(given: Iterable[str], choices: Sequence[Choice]) -> None:
    """Raise for the first option that none of ``choices`` takes, saying where it does belong."""
    known = [option.name for choice in choices for option in choice.options]
    for name in given:
        if name not in known:
            owners = [
                f"{what} '{choice.name}'"
                for what, table in (("method", METHODS), ("structure", STRUCTURES))
                for choice in table.values()
                if any(option.name == name for option in choice.options)
            ]
            hint = f"It belongs to {_listed(owners)}." if owners else f"The options are: {_listed(known)}."
            users = " or ".join(f"'{choice.name}'" for choice in choices)
            raise AnfisError(f"'{name}' is not an option of {users}. {hint}")


def _epochs(default: int | None) -> Option:
    return Option("epochs", "Epochs", int, default, "The most epochs to run.", 1, 10_000_000)


def _table(*choices: Choice) -> dict[str, Choice]:
    return {choice.name: choice for choice in choices}


SEED = Option("seed", "Seed", int, 0, "The same seed repeats a run exactly.", 0, 2**64)
MAX_RULES = Option("max_rules", "Most rules", int, 32, "The most rules that Auto may use.", 1, 200)
MAX_TERMS = Option("max_terms", "Most terms", int, None, "The most terms that an input may have.", 1, 200)
ALLOWANCE = Option("allowance", "Allowance", float, 0.05, "The share by which the error may grow.", 0, 1e6)
_GOAL = Option("error_goal", "Error goal", float, 0.0, "Stop at this training RMSE.", 0, 1e300)
_STEP = Option("step_size", "First step", float, 0.01, "The length of the first gradient step.", 1e-12, 1e12)
_STEP_RATES = (
    Option("step_decrease", "Step decrease", float, 0.9, "Scales the step when the error swings.", 0.01, 1),
    Option("step_increase", "Step increase", float, 1.1, "Scales the step after four falls.", 1, 10),
)
_PREMISE_RATE = Option("premise_rate", "Premise rate", float, 0.01, "Learning rate of the terms.", 0, 100)
_CONSEQUENT_RATE = Option(
    "consequent_rate", "Consequent rate", float, 0.03, "Learning rate of the consequents.", 0, 100
)
_BATCH = Option("batch_size", "Batch size", int, None, "Rows per gradient step.", 1, 1_000_000)
_POPULATION = Option("population", "Population", int, 20, "Candidates tried in each epoch.", 6, 1000)
_POLISH = Option("polish", "Polish", bool, True, "Finish a Sugeno system with Levenberg-Marquardt.")
_LIMIT = Option("limit", "Limit", int, 100, "Failed visits before a food source is abandoned.", 1, 1_000_000)
_FORGETTING = Option(
    "forgetting", "Forgetting factor", float, 1.0, "Below 1, older rows count for less.", 0.5, 1
)
_MAX_SYSTEMS = Option("max_systems", "Most systems", int, 10, "The most systems for each output.", 1, 30)


def _tree(name: str, label: str, summary: str) -> Choice:
    options, reason = (_epochs(None), _MAX_SYSTEMS, MAX_TERMS), f"'{name}' builds a tree of its own."
    return Choice(name, label, summary, options, chooses_rules=True, refuses_structure=reason)


def _search(name: str, label: str, summary: str, *own: Option, epochs: int = 300) -> Choice:
    options = _epochs(epochs), _GOAL, _POPULATION, *own, _POLISH
    return Choice(name, label, summary, options, tunes=("sugeno", "smooth", "stepped"))


METHODS = _table(
    Choice(
        "auto",
        "Auto",
        "Chooses the rules and terms, trains them and keeps them few.",
        (_epochs(None), MAX_RULES, MAX_TERMS),
        chooses_rules=True,
        resumes_readable=True,
    ),
    Choice(
        "readable",
        "Readable",
        "Chooses a few short rules that are each true by themselves.",
        (_epochs(None), replace(MAX_RULES, default=16), MAX_TERMS),
        chooses_rules=True,
        resumes_readable=True,
    ),
    Choice(
        "precise",
        "Precise",
        "Chooses the rules and terms for the lowest error, however they read.",
        (_epochs(None), MAX_RULES, MAX_TERMS),
        chooses_rules=True,
    ),
    Choice(
        "mamdani",
        "Mamdani (words)",
        "Chooses a few short rules that conclude words, such as low and high.",
        (_epochs(None), replace(MAX_RULES, default=20), MAX_TERMS),
        chooses_rules=True,
        refuses_structure="Mamdani rules choose their own structure.",
    ),
    _tree("incremental", "Incremental tree", "A chain of small systems, each of which adds one input."),
    _tree(
        "aggregated",
        "Aggregated tree",
        "Small systems that take the inputs in pairs, and are merged level by level.",
    ),
    Choice(
        "lm",
        "Levenberg-Marquardt",
        "The quickest way to a good fit of a given structure.",
        (_epochs(100), _GOAL),
        tunes=("sugeno", "smooth"),
    ),
    Choice(
        "hybrid",
        "Hybrid",
        "Jang's least squares and gradient step, on scaled and regularised data.",
        (_epochs(200), _GOAL, replace(_STEP, default=0.05), *_STEP_RATES),
    ),
    Choice(
        "matlab",
        "MATLAB anfis",
        "MATLAB's hybrid training, epoch for epoch, in raw units.",
        (_epochs(10), _GOAL, _STEP, *_STEP_RATES),
        as_matlab=True,
    ),
    Choice(
        "backprop",
        "Backpropagation",
        "Gradient descent with momentum on every parameter.",
        (_epochs(300), _GOAL, _PREMISE_RATE, replace(_CONSEQUENT_RATE, default=0.1), _BATCH),
    ),
    Choice(
        "adam",
        "Adam",
        "Gradient descent with a step adapted to each parameter.",
        (_epochs(300), _GOAL, _PREMISE_RATE, _CONSEQUENT_RATE, _BATCH),
    ),
    Choice(
        "bfgs",
        "Quasi-Newton (BFGS)",
        "Quasi-Newton steps on the terms, with least squares inside each one.",
        (_epochs(200), _GOAL),
    ),
    _search(
        "abc",
        "Artificial bee colony",
        "Bees search around food sources and abandon those that run dry.",
        _LIMIT,
        epochs=2000,
    ),
    _search("pso", "Particle swarm", "Particles fly towards their own and their neighbours' best places."),
    _search("de", "Differential evolution", "Individuals move along the differences between others."),
    _search("ga", "Genetic algorithm", "Tournaments, blending and mutation, keeping the best."),
    _search("patternsearch", "Pattern search", "Steps each parameter up and down, and follows what helps."),
    _search(
        "simulannealbnd", "Simulated annealing", "Random steps, which may go uphill less and less often."
    ),
    Choice(
        "online",
        "Online",
        "Learns row by row, in order: recursive least squares and a gradient step.",
        (_epochs(1), _GOAL, _FORGETTING, _PREMISE_RATE),
    ),
)

_CONSEQUENTS = Option(
    "consequents",
    "Consequents",
    str,
    "linear",
    "What each rule answers with: a line in the inputs, or a constant.",
    choices=("linear", "constant"),
)
_GRID_SHAPES = (
    *("gbellmf", "gaussmf", "gauss2mf", "trimf", "trapmf", "pimf", "dsigmf", "psigmf"),
    *("sigmf", "smf", "zmf", "linsmf", "linzmf"),
)
_EXPONENT = Option("exponent", "Exponent", float, 2.0, "How much the clusters overlap.", 1.05, 10)
_RULES = Option("rules", "Rules", int, None, "The number of clusters, each of which is a rule.", 1, 2000)

STRUCTURES = _table(
    Choice(
        "grid",
        "Grid partition",
        "Evenly spaced terms, and a rule for every combination of them.",
        (
            Option("mfs", "Terms", int, 2, "Terms per input: one count, or one each.", 1, 2000, (), True),
            Option(
                "shape",
                "Shape",
                str,
                "gbellmf",
                "The terms' shape: one name, or one per input.",
                choices=_GRID_SHAPES,
                per_input=True,
            ),
            _CONSEQUENTS,
        ),
    ),
    Choice(
        "subtractive",
        "Subtractive clustering",
        "A rule at each dense spot of the data; a smaller radius finds more.",
        (
            Option("radius", "Radius", float, 0.5, "A cluster's reach, as a share of each range.", 0.01, 10),
            Option("squash", "Squash factor", float, 1.25, "Keeps clusters this many radii apart.", 0.1, 10),
            Option("accept", "Accept ratio", float, 0.5, "Spots this dense are always clusters.", 0, 1),
            Option("reject", "Reject ratio", float, 0.15, "Spots less dense are never clusters.", 0, 1),
            _CONSEQUENTS,
        ),
    ),
    Choice(
        "fcm",
        "Fuzzy c-means",
        "A rule for each of several overlapping clusters.",
        (_RULES, _EXPONENT, _CONSEQUENTS),
    ),
    Choice(
        "gk",
        "Gustafson-Kessel",
        "A rule for each of several clusters that may be long, flat or slanted.",
        (_RULES, _EXPONENT, _CONSEQUENTS),
    ),
    Choice("kmeans", "k-means", "A rule for each of several crisp clusters.", (_RULES, _CONSEQUENTS)),
)
