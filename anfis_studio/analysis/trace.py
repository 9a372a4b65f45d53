"""One row of inputs followed through a system, for the inference and network views."""

import math
from dataclasses import dataclass

import numpy as np

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import counted, number
from anfis_studio.data.conversion import table_of
from anfis_studio.data.prepare.recipe import Feature
from anfis_studio.data.table import Table
from anfis_studio.fis.engine.inference import Layers
from anfis_studio.fis.hedges import hedged
from anfis_studio.fis.system import Condition, System, Variable
from anfis_studio.fis.words.answers import words_of
from anfis_studio.model.answers import in_words
from anfis_studio.model.model import Model

_ROUND_OFF = 1e-13  # as a share of a range, or of all the firing


def without_round_off(value: float, variable: Variable) -> float:
    """0 in place of the likes of -2.1e-16."""
    return 0.0 if abs(value) < _ROUND_OFF * (variable.range[1] - variable.range[0]) else value


@dataclass(frozen=True, eq=False)
class Trace:
    """Every value that the system computes for those inputs."""

    system: System
    inputs: tuple[float, ...]
    layers: Layers
    no_rule: tuple[bool, ...]
    warnings: tuple[str, ...]
    answer: str
    features: tuple[Feature, ...]  # of the inputs, then of the outputs

    @classmethod
    def of(cls, model: Model, inputs: tuple[float, ...]) -> "Trace":
        """Evaluate the model at one row."""
        system, inference, recipe = model.system, model.infer([inputs]), model.recipe_for()
        if undefined := [f.quantity for f, x in zip(recipe.inputs, inputs, strict=True) if math.isnan(x)]:
            raise AnfisError(f"There is no answer: {undefined[0]} is undefined for these values.")
        warnings = [
            f"No rule fires for {f.quantity}; {f.text(output.fallback)} is only {system.fallback_name}."
            for output, f, silent in zip(system.outputs, recipe.outputs, inference.no_rule[0], strict=True)
            if silent
        ]
        pairs = zip((feature.quantity for feature in recipe.inputs), inference.extrapolated[0], strict=True)
        if outside := [name for name, out in pairs if out]:
            warnings.append(f"Outside the range: {', '.join(outside)}.")
        elif inference.unfamiliar[0]:
            warnings.append("Together these inputs are unlike the training rows, so the answer is a guess.")
        answers = inference.outputs[0]
        if not recipe.classes:
            answers = np.array(
                [
                    a if f.log else without_round_off(a, v)
                    for a, v, f in zip(answers, system.outputs, recipe.outputs, strict=True)
                ]
            )
        for output, value, unseen in zip(model.outputs, answers, inference.unseen_sign[0], strict=True):
            if unseen:
                warnings.append(
                    f"In training, {output.name} was never {'negative' if value < 0 else 'positive'}."
                )
        texts = in_words(recipe, answers)
        if not recipe.classes:
            texts = [f"{text} {f.unit}".rstrip() for f, text in zip(recipe.outputs, texts, strict=True)]
        if inference.bounds:
            lows, highs = (map(without_round_off, end[0], model.outputs) for end in inference.bounds)
            ends = zip(texts, lows, highs, strict=True)
            texts = [f"{text} ({number(low)} to {number(high)})" for text, low, high in ends]
        if system.stage.has_curves and not recipe.classes:
            said = zip(texts, words_of(system, system.infer([inputs]))[0], strict=True)
            texts = [f"{text}: {words}" if words else text for text, words in said]
        if recipe.classes:
            answer = f"{texts[0]} ({answers.max():.1%})"
        else:
            answer = ",  ".join(
                f"{f.quantity} = {text}" for f, text in zip(recipe.outputs, texts, strict=True)
            )
        return cls(
            system,
            inputs,
            system.layers([inputs]),
            tuple(inference.no_rule[0]),
            tuple(warnings),
            answer,
            recipe.inputs + recipe.outputs,
        )

    def truth(self, position: int, condition: Condition) -> float:
        """How true a condition on that input is."""
        membership = float(self.layers.memberships[position][0, condition.terms].sum())
        return float(hedged(condition.words, np.array(membership)))

    @property
    def _firing(self) -> int:
        return int(np.count_nonzero(self.layers.normalised[0] > _ROUND_OFF))

    def strongest(self, most: int, in_order_up_to: int) -> list[int]:
        """Rules to show: a few in their own order, or else the ``most`` strongest, strongest first."""
        shares = self.layers.normalised[0]
        if len(shares) <= in_order_up_to:
            return list(range(len(shares)))
        # Rules that do not fire at all would only bury those that do.
        return np.argsort(-shares, kind="stable")[: min(most, self._firing or in_order_up_to)].tolist()

    def caption(self, shown: int) -> str:
        """Which of the rules are on show."""
        count = len(self.system.rules)
        if shown == count:
            return counted(count, "rule")
        if shown >= self._firing:
            return f"{self._firing} of {count:,} rules fire{'s' if self._firing == 1 else ''}"
        return f"The {shown} strongest of {count:,} rules"

    def numbers(self) -> Table:
        """Layers 2 to 4, a row per rule."""
        layers = self.layers
        columns = {
            "rule": np.arange(len(self.system.rules)) + 1.0,
            "strength": layers.strengths[0],
            "normalised": layers.normalised[0],
        }
        if layers.lower:
            columns["lower strength"] = layers.lower.strengths[0]
        if layers.rule_outputs is not None and layers.weighted is not None:
            for index, name in enumerate(self.system.output_names):
                columns |= {
                    f"rule's {name}": layers.rule_outputs[0, :, index],
                    f"weighted {name}": layers.weighted[0, :, index],
                }
        return table_of("layers", columns, columns.values())
