import pickle
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd
import pytest

from anfis_studio.core.errors import AnfisError, NoRuleFiredWarning
from anfis_studio.core.names import match_names, safe_names
from anfis_studio.fis.system import Rule, System
from anfis_studio.learn.start.structures import grid
from tests.systems import random_rows, random_system, tipper, variable

PAIRWISE = {
    "min": np.minimum,
    "max": np.maximum,
    "prod": np.multiply,
    "sum": np.add,
    "probor": lambda a, b: a + b - a * b,
}


def by_the_book(system, row, output):
    """One output of one row, rule by rule, with none of the engine's short cuts."""

    def member(variable, index, x):
        value = variable.mfs[abs(index) - 1].value(np.atleast_1d(x))
        return value if index > 0 else 1 - value

    target, strengths = system.outputs[output], []
    for rule in system.rules:
        parts = [member(v, i, x)[0] for v, i, x in zip(system.inputs, rule.antecedent, row, strict=True) if i]
        method = system.and_method if rule.connective == "and" else system.or_method
        strengths.append(rule.weight * reduce(PAIRWISE[method], parts))
    fired = [
        (w, r.consequent[output])
        for w, r in zip(strengths, system.rules, strict=True)
        if r.consequent[output]
    ]
    if system.kind == "sugeno":
        total = sum(w * np.dot(p := target.mfs[i - 1].params, [*row, 1][-len(p) :]) for w, i in fired)
        if not sum(strengths):
            return target.middle
        return total / sum(strengths) if system.defuzzification == "wtaver" else total
    z = target.range[0] + np.arange(101) * (np.ptp(target.range) / 100)
    sets = [PAIRWISE[system.implication](w, member(target, i, z)) for w, i in fired]
    m = reduce(PAIRWISE[system.aggregation], sets, 0 * z)
    if not m.any():
        return target.middle
    top = z[m >= m.max() * (1 if system.aggregation == "max" else 1 - 1e-12)]
    half = z[np.argmax(m.cumsum() >= m.cumsum()[-1] / 2)]
    answers = {
        "centroid": z @ m / m.sum(),
        "bisector": half,
        "mom": top.mean(),
        "som": top[0],
        "lom": top[-1],
    }
    return answers[system.defuzzification]


@pytest.mark.parametrize("seed", range(60))
def test_random_systems_agree_with_the_definition(seed):
    system = random_system(seed)
    rows = random_rows(system, 8, seed)
    expected = [[by_the_book(system, row, output) for output in range(len(system.outputs))] for row in rows]
    assert system.infer(rows).outputs == pytest.approx(np.array(expected), abs=1e-9)


@pytest.mark.filterwarnings("ignore::anfis_studio.core.errors.NoRuleFiredWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_one_row_gives_what_it_gives_among_many(seed):
    system = random_system(seed, **({"shapes": ("trimf", "trapmf")} if seed % 3 == 0 else {}))
    rows = random_rows(system, 20, seed)
    rows[:3] *= [[10], [1e200], [np.nan]]
    alone = np.vstack([system.evaluate(row) for row in rows.tolist()])
    assert alone == pytest.approx(system.evaluate(rows), rel=1e-12, nan_ok=True)


@pytest.mark.parametrize("seed", range(16))
def test_rules_that_fill_a_grid_agree_with_the_definition(seed):
    system, rng = random_system(seed), np.random.default_rng(seed)
    choices = [[*range(1, len(v.mfs) + 1), *[0, -1] * (seed % 4 == 3)] for v in system.inputs]
    rules = [
        replace(rng.choice(system.rules), antecedent=cell, connective="and")
        for cell in product(*choices)
        if any(cell)
    ]
    if seed % 8 > 3:  # out of order, with a hole and a repeat
        rules = [*rng.permutation(rules)[1:], rules[0]]
    system = replace(system, rules=tuple(rules))
    rows = random_rows(system, 600, seed)
    expected = [by_the_book(system, row, 0) for row in rows[:4]]
    assert system.infer(rows).outputs[:4, 0] == pytest.approx(expected, abs=1e-9)
    assert np.getbufsize() == 8192


@pytest.mark.parametrize("seed", range(12))
def test_a_large_product_grid_gives_each_row_what_it_gives_alone(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (40, 3 + seed % 2))
    shape, consequents = ("gaussmf", "trimf", "gbellmf")[seed % 3], ("linear", "constant")[seed % 4 == 3]
    system = grid(x, x[:, :2], 3, shape, consequents)
    outputs = [
        replace(v, mfs=[replace(term, params=rng.normal(size=len(term.params))) for term in v.mfs])
        for v in system.outputs
    ]
    rules = system.rules
    if seed > 3:  # weighted and out of order, with a hole and a repeat
        rules = [replace(rule, weight=rng.random()) for rule in [*rng.permutation(rules)[1:], rules[0]]]
    system = replace(system, outputs=outputs, rules=rules, defuzzification="wtsum" if seed > 8 else "wtaver")
    assert system.engine.premises.factored(system.engine.consequents[0].summands)
    x[:3] *= 300
    x[3, 0] = np.nan
    together, alone = system.infer(x), [system.infer(row) for row in x]
    assert together.outputs == pytest.approx(
        np.vstack([one.outputs for one in alone]), rel=1e-10, nan_ok=True
    )
    assert np.array_equal(together.no_rule, np.vstack([one.no_rule for one in alone]))


def test_published_tips():
    tips = tipper().evaluate([[2, 1], [4, 5], [7, 8], [4, 9]])
    assert tips[:, 0] == pytest.approx([7.0169, 14.4585, 20.3414, 19.6810], abs=5e-5)
    assert tipper().layers([2, 1]).strengths[0] == pytest.approx([1, 0.1353, 0], abs=5e-5)


def one_rule(term, low, high, points=101):
    always = variable("x", 0, 1, a=("trapmf", 0, 0, 1, 1))
    return System(
        "s", "mamdani", [always], [variable("y", low, high, t=term)], [Rule([1], [1])], sample_points=points
    )


def test_centroid_is_a_plain_sum():
    assert one_rule(("trapmf", -10, -8, -4, 7), -10, 10, 201).evaluate(0.5) == pytest.approx(
        -3.2857, abs=5e-5
    )
    assert one_rule(("linzmf", 0, 10), 0, 10).evaluate(0.5) == pytest.approx(3.3)


def test_no_rule_gives_mid_range_and_a_warning():
    system = one_rule(("trimf", 0, 1, 2), 0, 10)
    with pytest.warns(NoRuleFiredWarning, match="1 of 2 rows"):
        assert system.evaluate([0.5, 3])[:, 0] == pytest.approx([1, 5])
    marks = system.infer([0.5, 3, np.nan])
    assert marks.no_rule[:, 0].tolist() == marks.out_of_range[:, 0].tolist() == [False, True, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["mamdani", "sugeno"])
def test_underflow_is_not_silence(kind):
    x = variable("x", 0, 1, low=("gaussmf", 0.1, 0), high=("gaussmf", 0.1, 1))
    terms = {
        "mamdani": [("trimf", 0, 1, 2), ("trimf", 7, 8, 9)],
        "sugeno": [("constant", 1), ("constant", 8)],
    }[kind]
    y = variable("y", 0, 10, a=terms[0], b=terms[1])
    system = System("s", kind, [x], [y], [Rule([1], [1]), Rule([2], [2])])
    assert system.evaluate([-1e4, 4.8, 1e9])[:, 0] == pytest.approx([1, 8, 8], abs=0.06)
    assert system.layers(1e4).normalised[0] == pytest.approx([0, 1])


def test_missing_inputs_give_nan_and_leave_other_rows_alone():
    rows = random_rows(tipper(), 3000)
    clean = tipper().evaluate(rows)
    rows[[5, 2500], [0, 1]] = np.nan, np.inf
    clean[[5, 2500]] = np.nan
    np.testing.assert_allclose(tipper().evaluate(rows), clean)


def test_layers_add_up():
    system = replace(random_system(3), defuzzification="wtaver")
    layers = system.layers(random_rows(system, 5))
    assert layers.weighted.sum(axis=1) == pytest.approx(layers.outputs)
    assert [m.shape[1] for m in layers.memberships] == [len(v.mfs) for v in system.inputs]


def test_frames_are_matched_by_name():
    frame = pd.DataFrame({"note": ["a"], "food": [1], "service": [2]})
    assert tipper().evaluate(frame) == pytest.approx(7.0169, abs=5e-5)
    with pytest.raises(AnfisError, match="no column 'food'"):
        tipper().evaluate(frame.drop(columns="food"))


@pytest.mark.parametrize("x", [[1, 2, 3], [["a", "b"]], [[1, 2], [3]], [1j, 2]])
def test_bad_rows_get_a_message(x):
    with pytest.raises(AnfisError):
        tipper().evaluate(x)


def test_a_used_system_still_pickles():
    system = tipper()
    system.evaluate([1, 1])
    assert pickle.loads(pickle.dumps(system)) == system


def test_safe_names_stay_distinct_and_match_in_any_order():
    names = ["a b", "a_b", "a-b", "温度", "湿度", "very", "", "2nd", "x" * 80 + "1", "x" * 80 + "2"]
    safe = safe_names(names)
    assert len(set(safe)) == len(names)
    assert all(name.isascii() and name.isidentifier() and len(name) <= 63 for name in safe)
    assert match_names(safe, names[::-1]) == list(range(len(names)))[::-1]


def test_a_negated_sigmoid_does_not_underflow():
    x, y = variable("x", 0, 1, a=("sigmf", 10, 0.5)), variable("y", 0, 10, k=("constant", 1))
    assert System("s", "sugeno", [x], [y], [Rule([-1], [1])]).infer(500).outputs[0, 0] == 1


def test_long_products_of_shared_terms_keep_their_zeros():
    rng, count = np.random.default_rng(0), 32
    terms = {"low": ("gaussmf", 0.5, 0), "high": ("gaussmf", 0.5, 1), "near": ("trimf", -1, 0.5, 2)}
    inputs = [variable(f"x{at}", 0, 1, **terms) for at in range(count)]
    output = variable("y", 0, 2, a=("constant", 0), b=("constant", 1), c=("constant", 3))
    rules = [Rule([3, *rng.choice([-1, 0, 1, 2], count - 1).tolist()], [1 + at % 3]) for at in range(count)]
    system = System("long", "sugeno", inputs, [output], rules, and_method="prod")
    rows = rng.random((3, count))
    rows[2, 0] = 5
    found = system.infer(rows)
    assert found.outputs[:, 0] == pytest.approx([by_the_book(system, row, 0) for row in rows], rel=1e-10)
    assert found.no_rule[:, 0].tolist() == [False, False, True]
    assert system.engine.premises.width < count * len(rules)
