"""Features used together, and with a user's slips."""

import json
from dataclasses import replace

import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.cli.main import main
from anfis_studio.control.tuning import _Tuner
from anfis_studio.fis.constraint import FREE
from anfis_studio.fis.tree import Tree
from anfis_studio.learn.constraints.asking import with_constraints
from anfis_studio.learn.constraints.projection import nearest


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slips")
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 9, (2, 40))
    y = np.exp(0.3 * a - 0.1 * b + rng.normal(0, 0.02, 40))
    np.savetxt(folder / "t.csv", np.c_[a, b, y], delimiter=",", header='"a, dry",b,y', comments="")
    np.savetxt(folder / "s.csv", 10 + np.sin(np.arange(24)) + rng.normal(0, 0.1, 24), header="y", comments="")
    anfis.save(anfis.example("controller").system, folder / "c.fis")
    options = ["--log", "y", "--column", "r = 1 / b", "--max-rules", "1", "--method", "readable"]
    assert main(["train", str(folder / "t.csv"), *options, "-o", str(folder / "m.anfis")]) == 0
    return folder


@pytest.fixture
def run(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    return lambda *words: (main(words), *capsys.readouterr())


def test_columns_may_be_named_in_another_case(run):
    names = "--target", "B", "--inputs", "A, Dry,Y", "--log", "Y", "--unit", "B=kg", "--lags", "B=1"
    status, out, _ = run("train", "t.csv", *names, "--method", "lm", "--epochs", "1", "--json")
    assert (status, json.loads(out)["targets"]) == (0, ["b"])
    assert json.loads(out)["inputs"] == ["a, dry", "log(y)", "b(t-1)"]
    assert (
        "could be 'ab' and 'AB'"
        in run("train", "t.csv", "--column", "ab = b", "--column", "AB = y", "--target", "Ab")[2]
    )


def test_check_takes_bounds_in_the_units_of_a_log_target(run):
    assert run("check", "m.anfis", "--bounds", "0,100")[0] == 0
    assert run("check", "m.anfis", "--bounds", "0,5")[0] == 1


def test_check_takes_a_name_with_a_comma(run):
    assert run("check", "m.anfis", "--increasing", "a, dry")[0] == 0
    assert run("check", "m.anfis", "--decreasing", "a, dry")[0] == 1


def test_check_does_not_hold_a_formula_still_while_its_source_moves(run):
    status, _, said = run("check", "m.anfis", "--decreasing", "b")
    assert status == 2
    assert "'r' is computed" in said


def test_check_follows_a_tree_to_its_output(run, folder):
    x = np.linspace(-1, 1, 9)[:, None]
    falling = anfis.train(x, -x, method="readable", max_rules=1).system
    source, result = falling.input_names[0], falling.output_names[0]
    nodes = [replace(falling, name=name) for name in ("first", "second")]
    anfis.save(Tree("both", nodes, [(f"first/{result}", f"second/{source}")]), folder / "tree.anfis")
    assert "broken" not in run("check", "tree.anfis", "--increasing", source)[1]
    assert "broken" in run("check", "tree.anfis", "--decreasing", source)[1]


def test_a_projection_does_not_trust_a_residual_that_was_not_reached(monkeypatch):
    monkeypatch.setattr("scipy.optimize.nnls", lambda matrix, *_, **__: (np.zeros(matrix.shape[1]), 0.0))
    found = nearest(np.zeros(2), np.eye(2), np.ones((1, 2)), np.array([2.0]))
    assert found.values == pytest.approx([1, 1])


def test_a_saved_forecast_obeys_new_bounds(run):
    assert run("train", "s.csv", "--steps", "6", "--max-rules", "1", "-o", "f.anfis")[0] == 0
    _, out, _ = run("forecast", "f.anfis", "--bounds", "0,10.5", "--json")
    assert max(json.loads(out)["forecast"]["y_predicted"]) <= 10.5


def test_a_system_file_is_not_read_as_a_table(folder):
    with pytest.raises(anfis.AnfisError, match="holds a fuzzy system"):
        anfis.read_table(folder / "c.fis")


def test_seek_does_not_round_the_level(run):
    assert (
        "99.9 % interval"
        in run(
            "seek", "m.anfis", "--goal", "y>=2", "--fix", "a, dry=7", "--fix", "b=3", "--interval", "0.999"
        )[1]
    )


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [
        ("--step=50,2", 0, "ends before the step at 50 s"),
        ("--extra-delay=-1", 0, "dead time negative"),
        ("--effort=u", 2, "goes with a learned plant"),
        ("--plant=t.csv", 2, "t.csv cannot be a plant"),
        ("--plant=dx/dt = u + sqrt(x - 1)", 2, "not defined"),
        ("--duration=1e300", 2, "not 1e+302."),
    ],
)
def test_simulate_names_a_slip(run, option, status, words):
    found, _, said = run("simulate", "c.fis", "--plant=1/(s+1)", "--duration=0.2", option)
    assert found == status
    assert words in said


def test_tuning_in_a_loop_keeps_the_constraints():
    x = np.linspace(-1, 1, 9)[:, None]
    system = anfis.train(x, x / 2, method="readable", max_rules=1, bounds=(-0.5, 0.5)).system
    tuner = _Tuner(system, loop := anfis.Loop("1/(s+1)", anfis.Controller("p"), 0.1), 0, print, None)
    steeper = anfis.train(x, x, method="readable", max_rules=1).system
    tuner.adopt(with_constraints(steeper, [FREE, system.outputs[0].constraint]), loop)
    assert tuner.system is system
    tuner.adopt(steeper, loop)
    assert tuner.system is steeper


@pytest.mark.parametrize(
    "slip",
    [
        lambda: anfis.Loop(([1], [1, 1])),
        lambda: anfis.Loop("1/s", scenarios="Step"),
        lambda: anfis.Controller(limits=(None, 5)),
        lambda: anfis.simulate(anfis.example("controller").system, "1/s"),
        lambda: anfis.tune_loop(anfis.example("controller").system, "1/s"),
        lambda: anfis.forecast(anfis.example("mackey-glass").data, 2.5),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused_in_words(slip):
    with pytest.raises(anfis.AnfisError, match=r"Plant|Scenario|sequence|Loop|whole number"):
        slip()
