"""The searches on any cost, and what they may do to a system's terms."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from anfis_studio import Project, Settings, example, run
from anfis_studio.core.errors import AnfisError
from anfis_studio.fis.curves.shapes import SHAPES, Role
from anfis_studio.learn.methods.polish import _badly_fitted
from anfis_studio.learn.objective.algebra import carry_on
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.start.gustafson_kessel import gustafson_kessel
from anfis_studio.learn.training import train
from anfis_studio.learn.tuning import tune
from anfis_studio.optimise.minimise import minimise
from anfis_studio.optimise.problem import SearchProblem
from anfis_studio.optimise.searches import SEARCHES
from anfis_studio.optimise.system_coding import SystemCoding
from anfis_studio.project.report.sections import sections
from tests.learn.problems import smooth
from tests.systems import random_rows, random_system, tipper

BOX = np.full(3, -5.0), np.array([5.0, 5.0, 2.0])


def bowl(points):
    """Lowest at (1, -2, 3), beyond the box's top, and undefined in a part of the box."""
    assert (points >= BOX[0]).all() and (points <= BOX[1]).all()
    return np.where(points[:, 0] < -3, np.nan, np.square(points - [1, -2, 3]).sum(axis=1))


@pytest.mark.parametrize("method", SEARCHES)
def test_a_search_finds_the_lowest_point_of_a_box(method):
    seen = []
    best = minimise(SearchProblem(np.zeros(3), BOX, bowl), method, generations=150, progress=seen.append)
    assert best.point == pytest.approx([1, -2, 2], abs=0.05)
    assert best.cost == bowl(best.point[None])[0] and not best.stopped
    assert [each.generations for each in seen] == list(range(1, 151))
    stopped = minimise(SearchProblem(np.zeros(3), BOX, bowl), method, should_stop=lambda: True)
    assert stopped.stopped and stopped.generations == 1 and stopped.cost <= 14


def positions(term):
    return np.array(term.params)[[role is Role.POSITION for role in SHAPES[term.shape].roles]]


def top(term):
    shape = SHAPES[term.shape]
    return (
        next(x for x, level in shape.handles(term.params) if level == 1)
        if shape.ordered
        else positions(term)[0]
    )


def assert_in_range_and_order(start, tuned):
    for before, after in zip(start.curved_variables, tuned.curved_variables, strict=True):
        low, high = before.range
        for old, new in zip(map(positions, before.mfs), map(positions, after.mfs), strict=True):
            assert (((low <= new) & (new <= high)) | (new == old)).all()
        old, new = (np.array([top(term) for term in each.mfs]) for each in (before, after))
        assert np.less.outer(new, new)[np.less.outer(old, old)].all()


@pytest.mark.parametrize("seed", range(20))
def test_every_point_of_the_search_space_has_its_terms_in_range_and_in_order(seed):
    start, rng = random_system(seed), np.random.default_rng(seed)
    coding = SystemCoding(start)
    for share in (*rng.random((3, len(coding.start))), *rng.integers(2, size=(3, len(coding.start)))):
        assert_in_range_and_order(start, coding.system(coding.lower + share * (coding.upper - coding.lower)))


@pytest.mark.parametrize("method", SEARCHES)
def test_data_that_contradicts_the_rules_kills_none_of_them(method):
    x = random_rows(tipper(), 40)
    tuned = train(x, 45 - 4 * x[:, 0], start=tipper(), method=method, epochs=10).system
    assert tuned != tipper()
    assert_in_range_and_order(tipper(), tuned)
    assert tuned.plan.sets(0)[0].max(axis=1).min() > 0.7


@pytest.mark.parametrize("kind", ["mamdani", "sugeno"])
def test_a_cost_of_ones_own_is_lowered_and_locks_hold(kind):
    x = random_rows(tipper(), 30)
    start = tipper() if kind == "mamdani" else train(x, tipper().evaluate(x), method="lm", epochs=2).system
    start = replace(start, rules=(replace(start.rules[0], locked=True), *start.rules[1:]))
    wanted = start.evaluate(x) + x[:, :1] / 3

    def worst_miss(system):
        return np.abs(system.infer(x).outputs - wanted).max()

    tuned = tune(start, worst_miss, method="patternsearch", epochs=20)
    assert worst_miss(tuned) < 0.6 * worst_miss(start)
    assert tuned.outputs[0].mfs[0] == start.outputs[0].mfs[0]


@pytest.mark.parametrize(
    ("cost", "method", "message"),
    [
        (lambda system: None, "pso", "one number"),
        (lambda system: np.nan, "ga", "NaN"),
        (3, "pso", "must be a function"),
        (len, "lm", "no search 'lm'"),
    ],
)
def test_a_bad_cost_or_search_is_refused(cost, method, message):
    with pytest.raises(AnfisError, match=message):
        tune(tipper(), cost, method=method, epochs=2)


def test_gustafson_kessel_parts_two_lines_that_cross():
    rng = np.random.default_rng(0)
    x, line = rng.uniform(-1, 1, 400), np.arange(400) % 2
    points = np.c_[x, np.where(line, x, -0.5 * x) + rng.normal(0, 0.02, 400)]
    owners = gustafson_kessel(points, 2, 2.0, rng, carry_on)[1].argmax(axis=0)
    assert max((owners == line).mean(), (owners != line).mean()) > 0.95


def test_the_report_states_the_whole_method_with_its_defaults(short_polish):
    design = run(example("sinc").data, Settings(method="pso", options={"epochs": 3, "shape": "trimf"}))
    stated = next(
        part for part in sections(Project(designs=(design,)), "p.anfis") if part.title == "Settings"
    )
    assert stated.facts["Structure"].startswith("Grid partition (mfs 2, shape trimf, consequents linear)")
    assert "Particle swarm" in stated.facts["Method"] and "Levenberg-Marquardt" in stated.facts["Method"]
    assert stated.facts["Options"] == "epochs 3, error_goal 0.0, population 20, polish True, seed 0"


def test_linked_terms_are_freed_for_a_general_method_with_a_note():
    x, y = smooth(150, inputs=2)
    start = train(x, y, method="readable").system
    assert any(variable.linked for variable in start.inputs)
    freed, resumed = train(x, y, start=start, method="lm", epochs=2), train(x, y, start=start, epochs=2)
    assert not any(variable.linked for variable in freed.system.inputs) and "linked" in freed.notes[0]
    assert resumed.method == "readable" and resumed.system.rules == start.rules


def test_the_polish_draws_rows_in_proportion_to_their_squared_errors():
    rows = Rows(np.array([[0.0, 1, 2], [1, 1, 1]]), np.array([[0.0, 1, -3]]), None, classify=False)
    fit = SimpleNamespace(objective=SimpleNamespace(rows=rows), outputs=lambda x: 0 * x[:1])
    rng = np.random.default_rng(0)
    drawn = [int(_badly_fitted(fit, rng)[0]) for _ in range(1000)]
    assert np.bincount(drawn) / 1000 == pytest.approx([0, 0.1, 0.9], abs=0.03)
