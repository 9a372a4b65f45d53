import numpy as np
import pytest

from anfis_studio.fis.words.term_names import centre
from anfis_studio.learn.auto.choice import estimated_error
from anfis_studio.learn.training import train
from tests.learn.problems import rmse, rows_of, six_inputs, smooth, table


def test_six_inputs():
    x, y = six_inputs(1000, seed=1)
    assert rmse(train(*six_inputs(300, seed=0)).predict(x), y) <= 0.01


def test_mackey_glass(shared):
    learn, check = (table(shared / "jang" / f"mackey_glass_{part}.csv") for part in ("train", "check"))
    assert train(*learn, check=check).check_rmse[-1] <= 0.00075


def test_the_curve_falls_and_ends_at_a_readable_system():
    result = train(*smooth(300), method="precise")
    assert (np.diff(result.train_rmse[:-1]) <= 0).all()
    assert result.best_epoch == len(result.train_rmse)
    system = result.system
    assert sum(len(variable.mfs) for variable in system.inputs) < len(system.rules) * len(system.inputs)
    assert len({rule.antecedent for rule in system.rules}) == len(system.rules)
    for variable in system.inputs:
        assert sorted(variable.mfs, key=centre) == list(variable.mfs)
        assert len({term.name for term in variable.mfs} - {""}) == len(variable.mfs)


def test_many_ripples_are_not_mistaken_for_noise():
    x = np.random.default_rng(0).random(400)
    between = np.linspace(0.01, 0.99, 300)
    assert rmse(train(x, np.sin(40 * x)).predict(between), np.sin(40 * between)) < 0.01


def test_pure_noise_gets_a_small_flat_system():
    rng = np.random.default_rng(0)
    result = train(rng.random((300, 4)), rng.normal(size=300))
    assert len(result.system.rules) <= 3
    assert result.predict(rng.random((300, 4))).std() < 0.25


@pytest.mark.parametrize("seed", range(3))
def test_a_flag_gets_the_terms_no_and_yes(seed):
    x, y = smooth(300, seed)
    x[:, 1] = x[:, 1] > 0.6
    y = np.where(x[:, 1], np.sin(4 * x[:, 0]), x[:, 2] - x[:, 0]) + np.random.default_rng(1).normal(
        0, 0.02, 300
    )
    result = train(x, y, method="precise")
    terms = {term.name: term.params[1] for term in result.system.inputs[1].mfs}
    assert terms and terms == pytest.approx({name: {"no": 0, "yes": 1}[name] for name in terms}, abs=1e-9)
    assert result.train_rmse[-1] < 0.03


def test_caps_on_rules_and_terms():
    system = train(*smooth(300, noise=0), max_rules=5, max_terms=2).system
    assert 1 < len(system.rules) <= 5
    assert max(len(variable.mfs) for variable in system.inputs) == 2


def test_outputs_of_different_size_and_noise_are_each_fitted():
    (x, y), (new_x, new_y) = smooth(300), smooth(seed=1, noise=0)
    noisy = 1e6 * (x[:, 1] + np.random.default_rng(0).normal(0, 0.3, 300))
    outputs = train(x, np.c_[y, noisy, np.full(300, 4.0)]).predict(new_x)
    assert rmse(outputs[:, 0], new_y) < 0.03
    assert rmse(outputs[:, 1] / 1e6, new_x[:, 1]) < 0.1
    assert outputs[:, 2] == pytest.approx(4)


def test_many_rows_are_searched_on_a_sample_and_finished_on_all():
    x, y = smooth(15_000, noise=0.1)
    result = train(x, y)
    assert result.train_rmse[-1] == pytest.approx(rmse(result.predict(x), y))
    assert result.train_rmse[-1] < 0.102


def test_noisy_data_gets_terms_that_are_named_in_words():
    rng = np.random.default_rng(0)
    x = rng.random((700, 4))
    y = np.sin(3 * x + 2 * np.roll(x, 1, axis=1)).sum(axis=1) + rng.normal(0, 0.1, len(x))
    system = train(x, y, method="precise").system
    assert len(system.rules) > 7
    assert not [term for variable in system.inputs for term in variable.mfs if "about" in term.name]


@pytest.mark.parametrize(
    ("noise", "chosen", "other"), [(0.2, "readable", "precise"), (0, "precise", "readable")]
)
def test_auto_gives_the_readable_system_unless_it_costs_too_much(noise, chosen, other):
    x, y = smooth(120, noise=noise)
    result = train(x, y)
    assert (result.method, result.alternative.method) == (chosen, other)
    assert result.notes[-1].startswith(f"Auto chose the {chosen} system: the {other} one, of ")
    assert result.alternative.system == train(x, y, method=other).system


def test_twenty_rows_do_not_do_much_worse_than_the_mean(shared):
    x, y = table(shared / "datasets" / "concrete.csv")
    for seed in range(4):
        few = np.random.default_rng(seed).permutation(len(x))[:20]
        assert rmse(train(x[few], y[few]).predict(x), y) < 1.2 * rmse(y[few].mean(), y)


def test_a_peak_a_few_rows_wide_is_not_taken_for_noise():
    x, between = np.linspace(-10, 10, 41), np.linspace(-9.75, 9.75, 40)
    result = train(x, 1 / (1 + 4 * x**2), method="precise")
    assert rmse(result.predict(between), 1 / (1 + 4 * between**2)) < 0.02


def test_an_exact_line_gets_one_rule_and_an_error_that_no_size_changes():
    rng = np.random.default_rng(0)
    store = rng.choice([1, 2, 3, 4, 7], 400)
    x = np.c_[store, store == 7, store != 7, rng.random((400, 3))]
    y = store - 7 * x[:, 1]
    result = train(x, y, task="regression")
    assert (result.method, len(result.system.rules)) == ("readable", 1)
    small, large = (estimated_error(result.system, rows_of(x, y), size, 2.6) for size in (0.01, 0.5))
    assert small == pytest.approx(large, rel=1e-3)
