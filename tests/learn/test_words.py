"""Mamdani rules from data, Learn Rules, and answers in words."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio import AnfisError, Rule, System, Variable
from anfis_studio.cli.main import main
from anfis_studio.fis.edits.terms import evenly_spread
from anfis_studio.fis.words.wording import term_count
from anfis_studio.formats.rules.text import parse_rules
from anfis_studio.learn.smaller.simplify import simplifications
from tests import tables
from tests.formats.runners import octave
from tests.systems import random_rows, random_system, tipper

RNG = np.random.default_rng(0)
X = RNG.random((300, 3))
Y = np.c_[10 * X[:, 0] * X[:, 1], np.tanh(6 * X[:, 0] - 3)] + RNG.normal(0, 0.1, (300, 2))


def rmse(system, x, y):
    return np.sqrt(np.mean((system.infer(x).outputs - y.reshape(len(x), -1)) ** 2))


@cache
def learned():
    return anfis.train(X, Y, kind="mamdani", max_rules=8)


def blank(kind="mamdani", inputs=2, rules=()):
    """Three terms to each variable, on 0 to 1."""
    shape = "trimf" if kind == "mamdani" else "constant"
    variables = [evenly_spread(Variable(f"x{at}", (0, 1)), 3, "trimf") for at in range(inputs)]
    return System("s", kind, variables, [evenly_spread(Variable("y", (0, 1)), 3, shape)], rules)


def test_learned_rules_are_few_short_ordered_and_leave_no_gap():
    system = learned().system
    assert system.kind == "mamdani" and len(system.rules) <= 8
    assert rmse(system, X, Y) == pytest.approx(learned().train_rmse[-1]) and rmse(system, X, Y) < 0.4
    assert not any(2 in rule.conditions for rule in system.rules)  # the third input is noise
    assert anfis.problems(system) == []
    for output, values in zip(system.outputs, Y.T, strict=True):
        corners = np.array([term.params for term in output.mfs])
        assert len(corners) <= 7 and (np.diff(corners[:, 1]) > 0).all()
        assert output.range == (corners.min(), corners.max())
        assert output.range[0] <= values.min() and values.max() <= output.range[1] + 1e-9
        assert "low" in output.mfs[0].name and "high" in output.mfs[-1].name


def test_its_fis_computes_the_same_here_and_in_octave(tmp_path):
    system, rows = learned().system, X[:4]
    anfis.save(system, tmp_path / "m.fis")
    assert anfis.load(tmp_path / "m.fis").evaluate(X) == pytest.approx(system.evaluate(X), abs=1e-9)
    np.savetxt(tmp_path / "rows.txt", rows)
    script = """if isempty(pkg('list', 'fuzzy-logic-toolkit')), return; end
        pkg load fuzzy-logic-toolkit; printf('%.17g ', evalfis(load('rows.txt'), readfis('m.fis'))');"""
    if not (values := octave(tmp_path, script).split()):
        pytest.skip("Octave's fuzzy-logic-toolkit is not installed")
    assert np.array(values, dtype=float) == pytest.approx(system.evaluate(rows).ravel(), abs=1e-9)


def test_auto_mpg_beats_a_line(shared):
    rows = np.loadtxt(shared / "datasets" / "auto_mpg.csv", delimiter=",", skiprows=1)
    system = anfis.train(rows[::2, :-1], rows[::2, -1], kind="mamdani").system
    assert len(system.rules) <= 20 and rmse(system, rows[1::2, :-1], rows[1::2, -1]) <= 3.1


def test_noise_gives_one_rule_and_says_so():
    result = anfis.train(X[:100], np.random.default_rng(3).normal(size=100), kind="mamdani")
    assert len(result.system.rules) == 1 and "No input helps" in result.notes[0]
    assert anfis.simplify(result.system, X, Y[:, 0]) == result.system


def test_it_is_continued_and_simplified_in_its_own_form():
    system = learned().system
    further = anfis.train(X, Y, start=system, state=learned().state)
    assert further.method == "mamdani" and further.system.rules == system.rules
    assert rmse(further.system, X, Y) <= rmse(system, X, Y) + 1e-9
    steps = simplifications(system, X, Y)
    assert next(steps).system == system
    step = next(steps)
    assert step.rules < len(system.rules) and step.terms == term_count(step.system)
    assert step.rmse == pytest.approx(rmse(step.system, X, Y)) and anfis.problems(step.system) == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"y": np.where(X[:, 0] > 0.5, "a", "b")}, "holds classes"),
        ({"method": "hybrid"}, "does not build Mamdani"),
        ({"structure": "grid"}, "own structure"),
        ({"start": blank("sugeno")}, "keeps its kind"),
        ({"kind": "tsukamoto"}, "'mamdani' or 'sugeno'"),
    ],
)
def test_what_does_not_apply_is_refused(settings, cause):
    with pytest.raises(AnfisError, match=cause):
        anfis.train(**{"x": X, "y": Y, "kind": "mamdani", **settings})


@pytest.mark.parametrize("kind", ["mamdani", "sugeno"])
def test_a_table_is_recovered_from_its_own_answers(kind):
    terms = np.random.default_rng(1).integers(1, 4, 9)
    truth = blank(kind, rules=[Rule((at // 3 + 1, at % 3 + 1), (term,)) for at, term in enumerate(terms)])
    assert anfis.learn_rules(blank(kind), X[:, :2], truth.evaluate(X[:, :2])).system == truth


def test_the_users_rules_stay_and_are_not_repeated():
    mine = Rule((1, 0), (3,), locked=True), Rule((2, -1), (1,))
    found = anfis.learn_rules(blank(rules=mine), X[:, :2], X[:, 0])
    assert found.system.rules[:2] == mine and found.kept == 2
    assert [rule.antecedent for rule in found.system.rules[2:]] == [(2, 1), (3, 1), (3, 2), (3, 3)]
    afresh = anfis.learn_rules(blank(rules=mine), X[:, :2], X[:, 0], afresh=True).system
    assert afresh.rules[0] == mine[0] and mine[1] not in afresh.rules and len(afresh.rules) == 7


def test_where_there_is_no_data_nothing_is_invented_in_silence():
    x = X[X[:, 0] < 0.7, :2]
    left = anfis.learn_rules(blank(), x, x[:, 1])
    assert len(left.system.rules) == 6 and "Left 3 combinations" in left.notes[1]
    filled = anfis.learn_rules(blank(), x, x[:, 1], guess=True)
    assert filled.guessed == (6, 7, 8) and "No row supports rules 7 to 9" in filled.notes[1]
    assert [rule.consequent for rule in filled.system.rules[6:]] == [(1,), (2,), (3,)]
    with pytest.raises(AnfisError, match="outside every term of x0"):
        anfis.learn_rules(blank(), x + 50, x[:, 1])


def test_many_inputs_give_short_rules_about_those_that_matter():
    x = np.random.default_rng(2).random((400, 20))
    system = anfis.learn_rules(blank(inputs=20), x, (x[:, 3] + x[:, 11]) / 2).system
    assert len(system.rules) == 9 and all(set(rule.conditions) == {3, 11} for rule in system.rules)


@pytest.mark.parametrize("seed", range(10))
def test_any_system_keeps_its_inputs_and_locked_rules(seed):
    system = random_system(seed)
    system = replace(system, rules=(replace(system.rules[0], locked=True), *system.rules[1:]))
    x = random_rows(system, 60)
    y = system.infer(x).outputs
    found = anfis.learn_rules(system, x, y, afresh=True, guess=True).system
    assert found.inputs == system.inputs and np.isfinite(found.infer(x).outputs).all()
    alone = [replace(each, rules=each.rules[:1]).infer(x).outputs for each in (system, found)]
    assert alone[0] == pytest.approx(alone[1])


def test_simplify_drops_a_condition_that_changes_nothing():
    full = blank(rules=[Rule((a, b), (a,)) for a in (1, 2, 3) for b in (1, 2, 3)])
    simpler = anfis.simplify(full, X[:, :2], X[:, 0])
    assert [(rule.antecedent, rule.consequent) for rule in simpler.rules] == [
        ((a, 0), (a,)) for a in (1, 2, 3)
    ]


def test_answers_in_words():
    system = blank("mamdani", 1, [Rule((1,), (1,)), Rule((2,), (2,))])
    words = anfis.in_words(system, [[0], [0.15], [0.5], [1], [np.nan]])
    assert words[:, 0].tolist() == ["low", "medium, partly low", "medium", None, None]
    with pytest.raises(AnfisError, match="Only a Mamdani"):
        anfis.in_words(anfis.to_sugeno(tipper()), [5, 5])


def test_the_command_line(tmp_path, monkeypatch, capsys):
    def run(command):
        assert main(command.split()) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    tables.written(tables.plant(80), tmp_path, "plant.csv")
    assert json.loads(run("train plant.csv --kind mamdani --max-rules 4 -o m.anfis --json"))["rules"] <= 4
    design = anfis.load_design("m.anfis")
    assert anfis.repeat(design).system == design.system
    assert "in_words" not in run("predict m.anfis plant.csv")
    assert "wear_predicted,wear_in_words" in run("predict m.anfis plant.csv --words")
    assert "learned" in run("learn-rules m.anfis plant.csv --afresh -o again.fis")
    assert anfis.load("again.fis").outputs[0].mfs[0].name == design.system.outputs[0].mfs[0].name


@pytest.mark.parametrize("sugeno", [False, True])
def test_rules_are_learned_around_hedges_and_brackets(sugeno):
    x = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    whole = anfis.example("controller").system
    whole = anfis.to_sugeno(whole) if sugeno else whole
    text = """If error is very PB and (change is PB or change is PM) then action is PB
        If not (error is not NB or change is PB) then action is NB"""
    own, _ = parse_rules(whole, text)
    found = anfis.learn_rules(replace(whole, rules=own), x, whole.evaluate(x), guess=True).system
    assert found.rules[:2] == own
    answered = {(7, 7), (7, 6), *((1, change) for change in range(1, 7))}
    assert {rule.antecedent for rule in found.rules[2:]} == {r.antecedent for r in whole.rules} - answered
    assert np.std(found.evaluate(x) - whole.evaluate(x)) < 0.15
