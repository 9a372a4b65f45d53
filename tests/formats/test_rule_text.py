from dataclasses import replace

import numpy as np
import pytest

from anfis_studio.fis.system import Rule
from anfis_studio.formats.rules.text import RULE_FORMS, parse_rules, rule_lines
from tests.formats import cases
from tests.systems import random_system, tipper

TIPPER = replace(tipper(), rules=())
RULE = Rule((1, -1), (1,), 0.5, "or")


@pytest.mark.parametrize(
    ("form", "line"),
    [
        ("verbose", "1. If (service is poor) or (food is not rancid) then (tip is cheap) (0.5)"),
        ("symbolic", "1. (service==poor) | (food~=rancid) => (tip=cheap) (0.5)"),
        ("indexed", "1 -1, 1 (0.5) : 2"),
    ],
)
def test_rules_are_written_as_matlab_shows_them(form, line):
    assert rule_lines(replace(TIPPER, rules=[RULE]), form) == [line]


@pytest.mark.parametrize(
    "text",
    [
        "service==poor | food~=rancid => tip=cheap (0.5)",
        "\tIF Service IS Poor  OR food is NOT rancid, THEN tip is cheap (.5)",
        "If service is poor or food is not rancid, tip is cheap (0.5).",
        'Rule 7: if food != rancid || "service" = #1 then tip = cheap (weight 0,5)',
        "% a comment\r\n\r\n1.000 -1.000 , 1.000 (0.500) : 2\r\n",
        "1\t-1,\t1 (0.5) : 2",
        "1 -1 1 0.5 2",
        "poor\tnot rancid\tcheap\t0,5\tOR",
        "1\t-1\t1\t0.5\t2\t\t",
        "Weight\ttip\tfood\tconnective\tservice\n0.5\tcheap\t~rancid\tor\tpoor",
    ],
)
def test_rules_are_read_as_people_type_and_paste_them(text):
    assert parse_rules(TIPPER, text) == ((RULE,), [])


def test_forms_mix_and_empty_cells_leave_a_variable_out():
    rules, errors = parse_rules(
        TIPPER, "\trancid\tcheap\ngood\t-\t2\nif service is good then tip is average\n2 0, 2"
    )
    assert (rules, errors) == ((Rule((0, 1), (1,)), *[Rule((2, 0), (2,))] * 3), [])


def test_names_with_spaces_and_signs_need_no_quotes():
    names = ("air temp", "very low", "not hot", "hot", "co2(t-1)", "-2", "2", "sex=M", "a", "b", "c")
    system = cases.with_names(TIPPER, names)
    text = "If air temp is very low and co2(t-1) is -2 then sex=M is b (1)\n\t2\ta"
    assert parse_rules(system, text) == ((Rule((1, 1), (2,)), Rule((0, 2), (1,))), [])
    assert "double quotes" in parse_rules(system, "If air temp is not hot then sex=M is a")[1][0].message
    assert "no term '1'" in parse_rules(system, "\t1\ta")[1][0].message


@pytest.mark.parametrize(
    ("line", "marked", "cause"),
    [
        ("If service is grand then tip is cheap", "grand", "no term 'grand'. Its terms are: poor, good"),
        ("If (the mood is good) then tip is cheap", "the mood", "The inputs are: service, food"),
        ("If service is good then food is rancid", "food", "not an output"),
        ("If service is good then tip is cheap, tip is average", "tip is average", "only once"),
        (
            "If (service is good or food is rancid then tip is cheap",
            "then",
            "closing bracket",
        ),
        ("If (service is good then tip is cheap", "then", "closing bracket"),
        ("If service is good, food is rancid then tip is cheap", "food", "'then'"),
        ("If service is good then tip is grand.", "grand", "no term 'grand'"),
        ("If service is good", "good", "'then'"),
        ("If service is good then tip is cheap (1.5)", "1.5", "from 0 to 1"),
        ("1 7, 1 (1) : 1", "7", "function 7 of 'food', which has 2"),
        ("1, 1 (1) : 1", "1", "2 inputs"),
        ("1 1, 1 (1) : 3", "3", "1 for AND"),
        ("poor\tstale\tcheap", "stale", "no term 'stale'"),
        ("poor\tcheap", "poor\tcheap", "needs 3 cells"),
        ("service\tfod\ttip", "fod", "header"),
    ],
)
def test_a_fault_is_marked_in_place_and_other_lines_still_parse(line, marked, cause):
    rules, [error] = parse_rules(TIPPER, f"1 1, 1\n{line}\n2 2, 2")
    assert (len(rules), error.line, line[error.start : error.end].strip()) == (2, 1, marked)
    assert cause in error.message


def test_a_sugeno_conclusion_cannot_be_negated():
    system = cases.gaussian_grid("sugeno")
    _, errors = parse_rules(system, "if a is t0 then y is not t0\n1 1, -1\nt0\tlo\tnot t0")
    assert ["negates" in error.message for error in errors] == [True] * 3


@pytest.mark.parametrize("form", RULE_FORMS)
def test_any_names_make_the_round_trip(form):
    rng = np.random.default_rng(0)
    pieces = [
        *'ab ab()=~&|,#"\\\t.1-',
        "is",
        " is ",
        "not ",
        " and ",
        " then ",
        "=>",
        "nothing",
        "always",
        "İ",
        "\xa0",
    ]
    systems = [
        cases.awkward_system("mamdani"),
        cases.edge_system(),
        replace(TIPPER, rules=[Rule((1, 0), (0,))]),
    ]
    unnamed = [random_system(seed) for seed in range(20)]
    for system in unnamed * 8:
        names = ["".join(rng.choice(pieces, rng.integers(0, 4))) for _ in range(12)]
        systems.append(cases.with_names(system, names))
    for system in systems:
        lines = rule_lines(system, form)
        assert parse_rules(system, "\n".join(lines)) == (system.rules, []), lines


def test_an_unchanged_rule_keeps_its_lock():
    system = replace(TIPPER, rules=[replace(RULE, locked=True)])
    rules, _ = parse_rules(system, "\n".join(["2 2, 2", *rule_lines(system, "verbose")]))
    assert [rule.locked for rule in rules] == [False, True]


def test_damaged_text_gives_marks_within_its_lines():
    rng = np.random.default_rng(0)
    lines = [line for form in RULE_FORMS for line in rule_lines(tipper(), form)] + ["poor\trancid\tcheap\t1"]
    for _ in range(2000):
        line = lines[rng.integers(len(lines))]
        start, end = sorted(rng.integers(0, len(line) + 1, 2))
        line = (
            line[:start]
            + rng.choice(["", "(", '"', "not ", "\t", "nan", "inf", "1e999", ",", "#0"])
            + line[end:]
        )
        rules, errors = parse_rules(TIPPER, line)
        replace(TIPPER, rules=rules)
        assert all(0 <= error.start < error.end <= len(line) for error in errors), line


def test_a_rule_that_opens_with_a_position_is_not_a_comment():
    text = "#1==poor => tip=cheap\n#2 is rancid then tip is cheap\n#1 is a remark\n#1. If a then b"
    assert parse_rules(tipper(), text) == ((Rule((1, 0), (1,)), Rule((0, 1), (1,))), [])
