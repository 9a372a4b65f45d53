"""The readable method: its limits on structure, and that its result is an ordinary system."""

import runpy
from functools import cache
from statistics import geometric_mean

import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.fis.curves.partition import is_partition, transitions_of
from anfis_studio.fis.edits import terms as term_edits
from anfis_studio.fis.slots import Slot
from anfis_studio.learn.auto.readable import tuning
from anfis_studio.learn.auto.readable.fitting import LayoutFit
from anfis_studio.learn.auto.readable.growth import GrowthSearch
from anfis_studio.learn.auto.readable.layout import Layout
from anfis_studio.learn.auto.readable.naming import term_names
from anfis_studio.learn.auto.readable.splits import best_splits
from anfis_studio.learn.auto.readable.task import Task
from anfis_studio.learn.refit import refit
from tests.learn.problems import rings, rmse, rows_of, sinc, strongest_rule_alone

TASKS = ("one output", "two outputs", "classes")


def problem(task, rows=300, seed=2):
    """The last of four inputs never matters."""
    rng = np.random.default_rng(seed)
    if task == "classes":
        x, y = rings(rows, seed + 10)
        return np.c_[x, rng.random((rows, 2))], y
    x = rng.random((rows, 4)) * [10, 1, 100, 1]
    y = np.c_[np.abs(x[:, 0] - 4) + 4 * x[:, 1] * (x[:, 0] > 6), np.tanh(x[:, 2] / 10 - 5)]
    y += rng.normal(0, [0.3, 0.1], y.shape)
    return x, y[:, : 1 + (task == "two outputs")]


@cache
def trained(task):
    return anfis.train(*problem(task), method="readable")


def assert_readable(system, x):
    for variable in system.inputs:
        if len(variable.mfs) > 1:
            assert variable.linked and is_partition(variable.mfs) and len(variable.mfs) <= 5
            assert len({term.name for term in variable.mfs}) == len(variable.mfs)
            edges = transitions_of(variable.mfs)
            assert variable.range[0] <= np.min(edges) <= np.max(edges) <= variable.range[1]
    assert len(system.rules) <= 16
    assert max(len(rule.conditions) for rule in system.rules) <= 4
    np.testing.assert_allclose(system.layers(x).strengths.sum(axis=1), 1)


@pytest.mark.parametrize("task", TASKS)
def test_the_rules_are_few_and_short_and_leave_no_gap(task):
    system, (x, _) = trained(task).system, problem(task, seed=1)
    assert_readable(system, x)
    assert len(system.rules) > 1
    assert np.mean([len(rule.conditions) for rule in system.rules]) <= 3
    strongest = system.layers(problem(task)[0]).strengths.argmax(axis=1)
    assert np.bincount(strongest, minlength=len(system.rules)).min() > 5


@pytest.mark.parametrize("task", TASKS)
def test_an_input_that_does_not_matter_leaves_the_model(task):
    system = trained(task).system
    assert not system.inputs[3].mfs
    assert not any(
        term.params[3] for output in system.outputs for term in output.mfs if term.shape == "linear"
    )


def test_each_rule_is_true_by_itself():
    ratios = []
    for task in TASKS[:2]:
        system, (x, y) = trained(task).system, problem(task, 2000, seed=1)
        error = rmse(system.evaluate(x), y)
        assert error < 0.25 * rmse(y - y.mean(axis=0), 0)
        ratios.append(rmse(strongest_rule_alone(system, x), y) / error)
    assert geometric_mean(ratios) < 1.25


def test_each_rule_names_its_class_by_itself():
    result, (x, y) = trained("classes"), problem("classes", 2000, seed=1)
    alone = np.array(result.classes)[strongest_rule_alone(result.system, x).argmax(axis=1)]
    accuracy = np.mean(result.predict(x) == y)
    assert accuracy > 0.85 and np.mean(alone == y) > accuracy - 0.05


@pytest.mark.parametrize("task", TASKS)
def test_a_fis_file_and_exported_code_equal_it(task, tmp_path):
    system, (x, _) = trained(task).system, problem(task, seed=1)
    anfis.save(system, tmp_path / "m.fis")
    anfis.save(system, tmp_path / "m.py")
    expected = system.evaluate(x)
    np.testing.assert_allclose(anfis.load(tmp_path / "m.fis").evaluate(x), expected, atol=1e-9)
    np.testing.assert_allclose(runpy.run_path(tmp_path / "m.py")["evaluate"](x), expected, atol=1e-9)


@pytest.mark.parametrize("task", TASKS)
def test_dragging_refitting_continuing_and_simplifying_keep_a_partition(task):
    result, (x, y) = trained(task), problem(task)
    target = y[:, None] == np.array(result.classes) if task == "classes" else y

    def error(system):
        outputs = system.evaluate(x)
        if task == "classes":
            outputs = np.exp(outputs) / np.exp(outputs).sum(axis=1, keepdims=True)
        return rmse(outputs, target)

    assert refit(result.system, x, y, result.state) == result.system
    dragged = term_edits.shift_term(result.system, Slot("input", 0), 1, 0.1 * np.ptp(x[:, 0]))
    refitted = refit(dragged, x, y, result.state)
    continued = anfis.train(x, y, start=refitted, state=result.state, epochs=6).system
    simpler = anfis.simplify(continued, x, y, allowance=0.5, task=result.state.task)
    for system in (dragged, refitted, continued, simpler):
        assert_readable(system, x)
    assert dragged != result.system and continued.rules == result.system.rules
    assert error(continued) <= error(refitted) < error(dragged)
    assert len(simpler.rules) < len(continued.rules)


@pytest.mark.filterwarnings("error")
def test_a_transition_that_is_dragged_shut_can_be_refitted_and_continued():
    result, (x, y) = trained("one output"), problem("one output")
    shut = term_edits.drag_handle(result.system, Slot("input", 0), 0, 0, 100)
    assert np.ptp(transitions_of(shut.inputs[0].mfs)[0]) == 0
    refitted = refit(shut, x, y, result.state)
    for system in (anfis.train(x, y, start=refitted, epochs=4).system, anfis.simplify(refitted, x, y)):
        assert_readable(system, x)
        assert rmse(system.evaluate(x), y) < 1.06 * rmse(refitted.evaluate(x), y)


def test_terms_are_named_for_where_they_lie():
    even = np.linspace(0, 100, 101)
    assert term_names(np.array([[30.0, 70]]), even) == ["low", "high"]
    assert term_names(np.array([[5.0, 15]]), even) == ["low", "medium to high"]
    assert term_names(np.array([[20.0, 30], [50, 60]]), even) == ["low", "medium", "high"]
    assert term_names(np.array([[70.0, 80], [90, 95]]), even) == ["low to medium", "high", "very high"]


def test_a_flag_gets_no_and_yes_and_no_input_gets_over_five_terms():
    rng = np.random.default_rng(0)
    x = np.c_[rng.random(200), rng.random(200) < 0.4]
    y = np.sin(9 * x[:, 0]) * (1 + 2 * x[:, 1]) + rng.normal(0, 0.05, 200)
    wave, flag = anfis.train(x, y, method="readable", max_terms=9).system.inputs
    assert [term.name for term in flag.mfs] == ["no", "yes"] and len(wave.mfs) <= 5


def test_a_bump_is_found_although_no_single_split_helps():
    x, y = sinc()
    assert anfis.train(x, y, method="readable").train_rmse[-1] < 0.5 * y.std()


def test_random_walks_get_one_rule():
    walks = np.random.default_rng(0).normal(size=(200, 4)).cumsum(axis=0)
    result = anfis.train(walks[:, 1:], walks[:, 0], method="readable")
    assert len(result.system.rules) == 1 and "period" in result.notes[0]


def test_transitions_of_very_unlike_widths_can_be_tuned():
    """Their curvatures differ by more than the precision, so the Newton step's matrix can be singular."""
    matrix = np.array([[1.0, -1], [0, 1]])
    step = tuning._step(np.ones((2, 2)), np.array([-1.0, 1]), matrix, np.zeros(2))
    assert np.isfinite(step).all()
    x = np.random.default_rng(0).lognormal(0, 3, (200, 2))
    y = 1e8 * (x[:, 0] > np.median(x[:, 0]))
    assert rmse(anfis.train(x, y, method="readable", task="regression").predict(x).ravel(), y) < 1e7


def test_a_splits_promised_gain_is_near_the_fall_in_cost_once_it_is_fitted():
    promised, fallen = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(500, 3))
        y = np.sin(1.5 * x[:, 0]) + x[:, 1] * x[:, 2] + rng.normal(0, 0.1, 500)
        line = LayoutFit.first(Task.of(rows_of(x, y)), Layout.whole(3))
        fit = GrowthSearch(line, 4, 5, lambda *_: None).run()
        for rule in range(len(fit.layout)):
            for split in best_splits(fit, rule, 5):
                if split.knots is None:  # a new transition may move its neighbours too
                    promised.append(split.gain)
                    fallen.append(fit.cost - fit.at(split.applied_to(fit.layout)).cost)
    assert len(promised) > 4
    np.testing.assert_allclose(promised, fallen, rtol=0.2, atol=8)
