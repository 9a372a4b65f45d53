import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, signal

import anfis_studio as anfis
from anfis_studio import AnfisError, Controller, Loop, Plant, Scenario, simulate
from anfis_studio.control.costs import Judge
from anfis_studio.control.law import Block
from anfis_studio.control.response import preview
from anfis_studio.control.wording import parse_steps, steps_text
from anfis_studio.data.conversion import table_of
from anfis_studio.fis.curves.footprint import Lower
from anfis_studio.fis.edits.footprints import to_type2
from anfis_studio.project.examples.loops import LOOPS
from anfis_studio.project.loops import around_learned
from tests.control.systems import fuzzy_pid

MAMDANI = anfis.example("controller").system


def under_pid(plant, p, i=0.0, d=0.0, dt=0.05, duration=10, scenario=None):
    pid = Controller("pd+i", (p, d, 1, i), dt)
    return simulate(None, Loop(plant, pid, duration, pid=pid), scenario)


@pytest.mark.parametrize(
    ("text", "numerator", "denominator", "delay"),
    [
        ("G(s) = 0.85/(0.6*s+1)", [0.85], [0.6, 1], 0),
        ("2e^(-0.5s)/(s+1)(s+2)", [2], [1, 3, 2], 0.5),
        ("(1 - s) exp(-s/4) / (s² + 2s + 1)", [-1, 1], [1, 2, 1], 0.25),
        ("1/s + 3(s+1)^-1", [4, 1], [1, 1, 0], 0),
    ],
)
def test_a_transfer_function_is_read_as_on_paper(text, numerator, denominator, delay):
    model = Plant(text).model
    assert model.numerator * denominator[0] == pytest.approx(numerator)
    assert model.denominator * denominator[0] == pytest.approx(denominator)
    assert model.delay == delay


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "s",
            "1/s+s",
            "1/(s-s)",
            "0",
            "sin(s)",
            "1/s^0.5",
            "e^-2s/(s+1)",
            "exp(2s)/s",
            "1/s^21",
            "1/(x+1)",
        ),
        *(
            "x'' = u",
            "x' = -x",
            "x' = u; x' = 1",
            "x' = u; z(0) = 1",
            "u = 1",
            "x' = hour(u)",
            "x' = u; a = 1/0",
        ),
        "x' = __import__('os').getcwd()",
    ],
)
def test_a_plant_that_makes_no_sense_is_refused(text):
    with pytest.raises(AnfisError):
        Plant(text)


@pytest.mark.parametrize("delay", [0, 0.1, 0.13, 0.02])
@pytest.mark.parametrize(
    ("text", "scipys"), [("(2-s)/(s+1)^3", ([-1, 2], [1, 3, 3, 1])), ("1/s", ([1], [1, 0]))]
)
def test_a_linear_plant_moves_as_scipys_exact_discretisation(text, scipys, delay):
    response = under_pid(Plant(text, delay), 0.4, 0.1, 0.02, duration=4)
    fine = np.r_[np.zeros(round(delay / 0.01)), response.effort.repeat(5)]
    expected = signal.dlsim(signal.cont2discrete(signal.tf2ss(*scipys), 0.01), fine)[1][::5, 0]
    assert response.output == pytest.approx(expected[: len(response.output)], abs=1e-10)


def test_the_closed_loop_is_the_one_that_algebra_gives():
    numerator, denominator, _ = signal.cont2discrete(([1], [1, 3, 2]), 0.05)
    forward = np.polymul(numerator[0], [2 + 3 * 0.05, -2])  # P + I·dt·z/(z - 1)
    closed = forward, np.polyadd(np.polymul(denominator, [1, -1]), forward), 0.05
    expected = signal.dstep(closed, n=201)[1][0][:, 0]
    assert under_pid("1/((s+1)(s+2))", 2, 3).output == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("lag", [0.5, 0.004])
def test_equations_agree_with_their_transfer_function_even_when_stiff(lag):
    typed = f"lag = {lag}  # s\nv' = (u - v)/lag; dx/dt = v - x; y = 2x"
    scenario = Scenario(load=0.2, gain=1.2, extra_delay=0.03)
    first, second = (
        under_pid(Plant(t, 0.1), 1, 1, duration=3, scenario=scenario) for t in (typed, f"2/({lag}s+1)(s+1)")
    )
    assert first.output == pytest.approx(second.output, abs=1e-5)
    assert not first.doubts


def test_the_pendulum_moves_as_scipy_integrates_it():
    response, state = simulate(MAMDANI, replace(LOOPS["pendulum"], duration=0.3)), [0.3, 0]
    for output, push in zip(response.output, response.effort, strict=True):
        assert output == pytest.approx(state[0], abs=1e-6)
        slopes = lambda x, t, u: [x[1], 2 * (9.81 * math.sin(x[0]) - u * math.cos(x[0]))]  # noqa: E731
        state = integrate.odeint(slopes, state, [0, 0.01], (push,))[-1]


def test_the_measures_are_the_textbooks_for_a_second_order_loop():
    response = under_pid("1/(s(s+1))", 1, dt=0.005, duration=16)  # damping 0.5
    assert response.overshoot == pytest.approx(100 * math.exp(-math.pi / math.sqrt(3)), rel=0.01)
    assert (response.rise_time, response.settling_time) == pytest.approx((1.638, 8.076), rel=0.005)
    first_order = under_pid("1/s", 1, dt=0.005, duration=12)
    assert (first_order.iae, first_order.itae) == pytest.approx((1, 1), rel=0.01)


@pytest.mark.parametrize(
    ("plant", "type_2", "published"),
    [
        (Plant("0.5/(0.5s+1)", 0.5), False, (1.427, 0, 4.102, 1.152)),
        (Plant("0.5/(0.5s+1)", 0.5), True, (1.866, 0, 5.129, 1.282)),
        (Plant("0.85/(0.6s+1)", 0.6), False, (0.473, 24.88, 4.679, 1.114)),
        (Plant("0.85/(0.6s+1)", 0.6), True, (0.473, 22.79, 3.456, 1.076)),
    ],
)
def test_mathworks_fuzzy_pid(plant, type_2, published):
    system = fuzzy_pid()
    if type_2:
        system = replace(
            to_type2(system),
            inputs=[
                replace(
                    v,
                    mfs=[
                        replace(t, lower=Lower(s, (0, 0)))
                        for t, s in zip(v.mfs, (edge, 0.9, edge), strict=True)
                    ],
                )
                for v, edge in zip(system.inputs, (0.2, 0.3), strict=True)
            ],
        )
    run = simulate(system, Loop(plant, Controller("pid", (1, 0.25, 2.222, 4.444), 0.005), 7))
    assert (run.rise_time, run.overshoot, run.settling_time + 1, run.iae) == pytest.approx(
        published, rel=0.04, abs=0.01
    )
    assert (run.bounds is not None) == type_2


@pytest.mark.parametrize(
    ("plant", "p", "stable"),
    [
        ("1/(s+1)^3", 6, True),  # the ultimate gain is just under 8
        ("1/(s+1)^3", 8, False),
        ("1/(s+1)^3", 80, False),
        ("1/(s-0.2)", 0.1, False),
        ("-1/s", 0.05, False),
        ("1/(30s+1)", 1, True),
        ("x' = u - 1 - sqrt(x + 1)", 0.1, False),
    ],
)
def test_an_unstable_loop_says_so(plant, p, stable):
    response = under_pid(plant, p, duration=30)
    assert response.stable == stable
    assert ("unstable" in repr(response)) != stable


def test_neither_rest_nor_a_failing_integration_is_called_unstable():
    assert not simulate(
        MAMDANI, Loop("1/(s+1)", Controller(gains=(1, 0.2, 1, 1), sample_time=0.1), 5), Scenario(setpoint=0)
    ).remarks
    with pytest.raises(AnfisError, match="too fast"):
        under_pid("x' = u - 1e7x", 1, duration=0.5)


@pytest.mark.parametrize("setpoint", [0, 1e-7, 1])
def test_a_load_is_judged_alike_under_any_set_point(setpoint):
    def remarks(plant):
        loop = Loop(plant, Controller(gains=(1, 0.2, 1, 2), sample_time=0.1), 40)
        return simulate(MAMDANI, loop, Scenario(setpoint=setpoint, load=1)).remarks

    assert not remarks("1/(s+1)")
    assert "unstable" in remarks("-1/s")[0]


def test_chatter_that_the_output_hides_is_remarked_on():
    loop = Loop("1/s", Controller("p", (1000, 0, 1, 0), 0.01), 3)
    assert "effort keeps swinging" in simulate(fuzzy_pid(), loop, Scenario(setpoint=1.005)).remarks[0]


@pytest.mark.parametrize("name", LOOPS)
def test_an_example_works_in_every_scenario_and_its_preview_is_close(name):
    design = anfis.example(name).design()
    for scenario in design.loop.scenarios:
        exact = simulate(design.system, design.loop, scenario)
        assert exact.stable
        assert exact.settling_time < design.loop.duration / 1.5
    assert preview(design.system, design.loop, scenario).iae == pytest.approx(exact.iae, rel=0.02)


@pytest.mark.parametrize("plant", [Plant("(s+2)/(s+1)", 0.25), Plant("x' = u - x^3", 0.25)])
def test_a_batch_costs_what_its_runs_measure(plant):
    scenarios = (Scenario(steps=[(2, -1)], noise=0.01), Scenario(load=0.3, gain=0.8, extra_delay=0.17))
    loop = Loop(plant, Controller("pid", (1, 0.01, 0.2, 1), 0.1, (-2, 2)), 5, scenarios, "itae")
    alone = np.mean([simulate(MAMDANI, loop, scenario).itae for scenario in scenarios])
    assert Judge(loop).cost(loop.controller, Block.of(MAMDANI)) == pytest.approx(alone, rel=1e-4)


def test_a_scheduler_with_constant_outputs_is_a_pid():
    outputs = [
        anfis.Variable(name, (0, 3), [anfis.MembershipFunction("k", "constant", (gain,))])
        for name, gain in (("Kd", 0.1), ("Kp", 2), ("Ki", 1.5))
    ]
    rules = [replace(rule, consequent=(1, 1, 1)) for rule in fuzzy_pid().rules]
    loop = Loop("1/(s+1)^2", Controller("scheduler", (1,) * 5, 0.05))
    scheduled = simulate(replace(fuzzy_pid(), outputs=outputs, rules=rules), loop)
    assert scheduled.output == pytest.approx(under_pid("1/(s+1)^2", 2, 1.5, 0.1).output)


def test_a_plant_learned_from_a_log_responds_as_the_true_one_and_is_saved(tmp_path):
    valve = np.random.default_rng(0).uniform(-2, 2, 60).repeat(5)
    flow = signal.lfilter([0, 0, 0.2], [1, -0.8], valve)
    setup = anfis.Setup((), ("flow",), lags=(anfis.Lag("flow", (1,)), anfis.Lag("valve", (2,))))
    data = anfis.Data(table_of("log", ("valve", "flow"), (valve, flow)), setup)
    plant = anfis.learned_plant(anfis.run(data, anfis.Settings("grid", "hybrid", options={"epochs": 1})))
    loop = Loop(plant, Controller("pid", (1, 0.5, 0.3, 0.1), 1.0), 40)
    anfis.save(anfis.Design("c", MAMDANI, loop=loop), tmp_path / "c.anfis")
    learned = simulate(MAMDANI, anfis.load_design(tmp_path / "c.anfis").loop)
    true = simulate(MAMDANI, replace(loop, plant=Plant(f"1/({-1 / math.log(0.8)}s + 1)", 1)))
    assert learned.output == pytest.approx(true.output, abs=1e-3)
    assert not simulate(MAMDANI, around_learned(loop, plant)).remarks
    assert "range of the log" in simulate(MAMDANI, loop, Scenario(setpoint=5)).doubts[0]


def test_steps_are_typed_and_shown_alike():
    scenario = parse_steps("2;0,5 at 4; -1 at 3", Scenario())
    assert steps_text(scenario) == "2; -1 at 3; 0.5 at 4"
    assert under_pid("1/s", 9, scenario=scenario).output[[59, 79, -1]] == pytest.approx(
        [2, -1, 0.5], abs=1e-3
    )
