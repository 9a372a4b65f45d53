"""The reasons to doubt a fit, in plain words."""

from collections.abc import Iterator, Mapping

import numpy as np

from anfis_studio.analysis.metrics import SetScore, figure, in_a_sentence, rmse
from anfis_studio.core.text import counted, first_few
from anfis_studio.data.prepare.dataset import CHECKING, TEST, TRAINING, row_list
from anfis_studio.data.prepare.recipe import Recipe
from anfis_studio.data.prepare.screening import mistyped

_OVERFIT_RATIO = 2.0
_WELL_OUTSIDE = 0.25  # of an input's training range
_REST = 0.25  # the most mean squared error of the rows within reach, over that of all
_ROWS_PER_INPUT = 3  # with fewer, even a straight line is mostly chance
_ENOUGH_ROWS = 10  # per input to trust a line, and in a set to trust its R²

Fits = Mapping[str, SetScore]


def judged_set(fits: Fits) -> str:
    """The set that a design is judged by while working. The test set never chooses anything."""
    return CHECKING if CHECKING in fits else TRAINING


def doubts(recipe: Recipe, fits: Fits) -> Iterator[str]:
    """Whatever should make the user doubt the model, the gravest first."""
    rows, inputs = len(fits[TRAINING].samples), len(recipe.inputs)
    too_few = rows < _ROWS_PER_INPUT * inputs
    if too_few:
        yield (
            f"There are too few rows for the inputs: {counted(rows, 'training row')} for "
            f"{counted(inputs, 'input')}, so the errors are largely chance. Add rows, or use fewer inputs."
        )
    for index, answer in enumerate(recipe.answers):
        if (copy := _copy_of(recipe, fits[TRAINING], index)) is not None:
            yield f"The input {copy} is a copy of {answer}, so the fit says nothing. Leave that input out."
        if recipe.classes:
            yield from _against_guessing(fits, recipe.classes)
        else:
            yield from _against_the_mean(fits, index, answer)
        if not too_few:
            yield from _falls_off(recipe, fits, index)
        if len(fits) > 1 or not recipe.is_series:  # a forecast gives up some fit to stay stable
            yield from _against_the_line(fits, index, answer)
        if not recipe.classes:
            yield from _ruled_by_few_rows(fits, index, answer)
    yield from _far_rows(fits)
    for name, fit in fits.items():
        if len(fit.no_rule):
            where = row_list(fit.samples.rows[fit.no_rule])
            fallback = "the middle of its range, or its default"
            yield f"No rule fires on {name} {where}; the output there is only {fallback}."


def _told(fits: Fits, name: str, index: int) -> str:
    """Such as 'the checking RMSE is 0.3'."""
    measure, value = next(iter(fits[name].metrics[index].items()))
    return f"the {name} {in_a_sentence(measure)} is {figure(value)}"


def _copy_of(recipe: Recipe, training: SetScore, index: int) -> str | None:
    """The input, among several, that is this target over again, perhaps in other units."""
    names = recipe.input_names
    if len(names) < 2 or not training.baseline[index].get("NDEI", 1) < 1e-6:
        return None
    with np.errstate(all="ignore"):  # a constant input has no correlation
        likeness = np.abs(np.corrcoef(training.samples.y[:, index], training.samples.x.T)[0, 1:])
    return next((name for name, r in zip(names, likeness, strict=True) if r > 1 - 1e-12), None)


def _against_guessing(fits: Fits, classes: tuple[str, ...]) -> Iterator[str]:
    name = judged_set(fits)
    fit, commonest = fits[name], classes[fits[TRAINING].samples.y.sum(axis=0).argmax()]
    ours, guess = fit.metrics[0], fit.trivial[0]
    if ours["Accuracy"] <= guess["Accuracy"] < 1:
        figures = f"{_told(fits, name, 0)}, against {figure(guess['Accuracy'])}"
        if ours["Balanced accuracy"] < guess["Balanced accuracy"] + 0.1:
            yield f"The model is no better than always guessing the commonest class, {commonest}: {figures}."
        else:
            yield (
                f"Always guessing the commonest class, {commonest}, is right at least as often: {figures}. "
                "The model does find other classes, so judge it by recall and precision."
            )
    measures = dict(zip(classes, fit.per_class(), strict=True))
    if missed := [label for label, each in measures.items() if each["Recall"] == 0]:
        count = sum(int(measures[label]["Rows"]) for label in missed)
        yield f"The model never finds {first_few(missed)}: it misses {counted(count, f'such {name} row')}."
    if absent := [label for label, each in measures.items() if not each["Rows"]]:
        yield f"No {name} row is {first_few(absent)}, so the accuracy says nothing about that."


def _against_the_mean(fits: Fits, index: int, answer: str) -> Iterator[str]:
    name = judged_set(fits)
    ours, mean = fits[name].metrics[index], fits[name].trivial[index]["RMSE"]
    if ours["RMSE"] >= 0.98 * mean > 0:
        figures = f"{_told(fits, name, index)}, against {figure(mean)}"
        margin = "no" if ours["RMSE"] >= mean else "next to no"
        yield f"The model is {margin} better than the mean of {answer}: {figures}."
    elif ours["R²"] <= 0 and len(fits[name].samples) >= _ENOUGH_ROWS:
        explained = figure(ours["R²"])
        yield f"The model is no better than the mean of {answer} over the {name} rows: R² is {explained}."


def _is_far_worse(fits: Fits, name: str, other: str, index: int) -> bool:
    worse, better = fits[name].metrics[index], fits[other].metrics[index]
    if "Accuracy" in worse:
        return better["Accuracy"] - worse["Accuracy"] > 0.15
    # An error far below the target's own spread is no cause for alarm, whatever the ratio.
    return worse["RMSE"] > _OVERFIT_RATIO * better["RMSE"] and worse["NDEI"] > 0.05


def _out_of_reach(recipe: Recipe, training: SetScore, fit: SetScore, index: int) -> str | None:
    """Such as 'row 3, where speed', if the rows well outside the training ranges make most of the error."""
    low, high = training.samples.x.min(axis=0), training.samples.x.max(axis=0)
    outside = np.abs(fit.samples.x - (low + high) / 2) > (0.5 + _WELL_OUTSIDE) * (high - low)
    squares, far = np.square(fit.predicted - fit.samples.y)[:, index], outside.any(axis=1)
    if not far.any() or squares[~far].sum() > _REST * np.count_nonzero(~far) * squares.mean():
        return None
    worst = int((squares @ outside).argmax())
    others = "" if outside[far, worst].all() else " or another input"
    return f"{row_list(fit.samples.rows[far], 3)}, where {recipe.input_names[worst]}{others}"


def _falls_off(recipe: Recipe, fits: Fits, index: int) -> Iterator[str]:
    name, training, answer = judged_set(fits), fits[TRAINING], recipe.answers[index]
    lead = next(iter(training.metrics[index]))
    if _is_far_worse(fits, name, TRAINING, index):
        figures = f"{_told(fits, name, index)}, against {figure(training.metrics[index][lead])} in training"
        # Given enough rows a line cannot overfit, so if it falls off as much, the held-out rows differ.
        ours, line = (
            fits[name].metrics[index]["RMSE"] * training.baseline[index]["RMSE"],
            fits[name].baseline[index]["RMSE"],
        )
        rows, inputs = training.samples.x.shape
        if not recipe.classes and (beyond := _out_of_reach(recipe, training, fits[name], index)):
            yield (
                f"The error on {answer} is mostly in {name} {beyond} lies well outside its training range: "
                f"{figures}. Train on rows that reach as far."
            )
        elif (
            rows >= _ENOUGH_ROWS * inputs
            and line > 1.5 * training.baseline[index]["RMSE"]
            and 1.5 * line * training.metrics[index]["RMSE"] > ours
        ):
            yield (
                f"The checking data for {answer} is unlike the training data: {figures}. "
                "Linear regression falls off as much."
            )
        else:
            yield (
                f"The model overfits {answer}: {figures}. "
                "Go by the checking figure; more rows or a simpler model may improve it."
            )
    if TEST in fits and _is_far_worse(fits, TEST, name, index):
        yield (
            f"The model does far worse on the test rows for {answer}: {_told(fits, TEST, index)}, "
            f"against {figure(fits[name].metrics[index][lead])} in {name}."
        )


def _against_the_line(fits: Fits, index: int, answer: str) -> Iterator[str]:
    name = judged_set(fits)
    ours, line = fits[name].metrics[index], fits[name].baseline[index]
    if "Accuracy" in ours:
        loses = ours["Accuracy"] < line["Accuracy"] and ours["Balanced accuracy"] <= line["Balanced accuracy"]
    else:
        loses = ours["RMSE"] > 1.01 * line["RMSE"] and ours["NDEI"] > 1e-4
    if loses:
        told, rival = _told(fits, name, index), figure(next(iter(line.values())))
        yield f"The model loses to linear regression on {answer}: {told}, against {rival}."


def _ruled_by_few_rows(fits: Fits, index: int, answer: str) -> Iterator[str]:
    """Every held-out row is scored; where one in a hundred makes the error, say what the rest come to."""
    for name, fit in fits.items():
        if name == TRAINING or len(fit.samples) < 2 * _ENOUGH_ROWS or not fit.metrics[index]["NDEI"] > 0.05:
            continue
        actual, predicted = fit.samples.y[:, index], fit.predicted[:, index]
        squares, most = np.square(predicted - actual), max(len(actual) // 100, 1)
        worst = np.argsort(squares)[::-1][:most]
        enough = np.flatnonzero(squares[worst].cumsum() > 0.75 * squares.sum())  # without them, it halves
        if len(enough):
            odd = np.sort(worst[: enough[0] + 1])
            rest = rmse(np.delete(actual, odd), np.delete(predicted, odd))
            yield (
                f"Most of the {name} error on {answer} comes from {row_list(fit.samples.rows[odd])}: "
                f"the RMSE is {figure(fit.metrics[index]['RMSE'])}, and {figure(rest)} on the other rows."
            )


def _far_rows(fits: Fits) -> Iterator[str]:
    """A mistyped held-out row need not show in the error, since the model holds its inputs."""
    trained = fits[TRAINING].samples.x
    low, high = trained.min(axis=0), trained.max(axis=0)
    for name, fit in fits.items():
        if name != TRAINING:
            x = fit.samples.x
            wider = ((x < 2 * low - high) | (x > 2 * high - low)).any(axis=0)  # only these need sorting
            columns = np.vstack([x[:, wider], trained[:, wider]]).T
            if far := sorted({row for column in columns for row in mistyped(column) if row < len(x)}):
                rows = row_list(fit.samples.rows[far])
                yield f"An input lies far outside the training data in {name} {rows}. Is it mistyped?"
