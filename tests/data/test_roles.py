import numpy as np
import pytest

from anfis_studio.data.conversion import table_of
from anfis_studio.data.prepare.loading import read_data
from anfis_studio.data.prepare.setup import default_setup
from tests.data.test_splits import FAULTS


@pytest.mark.parametrize(
    ("names", "targets"),
    [
        ("X1,X2,X3,Y1,Y2", "Y1,Y2"),
        ("x1,x2,y1,y2", "y1,y2"),
        ("a,b,y01,y02", "y01,y02"),
        ("dist,y98,y99,y00,fare", "fare"),
        ("Y,X1,X2", "Y"),
        ("y,x", "y"),
        ("Y1 (kW),Y2 (kW),a,b", "Y1 (kW),Y2 (kW)"),
        ("output1,output2,speed", "output1,output2"),
        ("a,Target,b", "Target"),
        ("x,y,z", "z"),
        ("X,Y,depth,heat", "heat"),
        ("x1,y1,x2,y2,distance", "distance"),
        ("speed,x,y", "y"),
        ("target_heat,heat,power", "power"),
        ("year,yield,rain", "rain"),
    ],
)
def test_columns_named_as_outputs_are_the_targets(names, targets):
    names = names.split(",")
    setup = default_setup(table_of("t", names, np.random.default_rng(0).normal(size=(len(names), 20))))
    assert setup.targets == tuple(targets.split(","))
    assert {*setup.inputs, *setup.targets} == set(names)


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("failed", (0, 1), "classification"),
        ("d", (-1, 1), "classification"),
        ("Class", (1, 2, 3), "classification"),
        ("fault_type", (1, 2, 7), "classification"),
        ("quality", (3, 4, 5), "regression"),
        ("class", (0.5, 1.5, 2.25), "regression"),
    ],
)
def test_codes_are_classes_where_that_is_plain(name, values, task):
    assert default_setup(table_of("t", ("a", name), (np.sin(range(30)), np.resize(values, 30)))).task == task


def test_a_class_may_come_first_and_a_clock_last():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    assert default_setup(table_of("t", ("class", "a", "b"), (np.arange(30) % 3, a, b))).targets == ("class",)
    assert default_setup(table_of("t", ("a", "b", "time"), (a, b, np.arange(30) / 9))).targets == ("b",)


def test_what_a_file_declares_is_followed():
    data = read_data(FAULTS / "outputs_first.dat")
    assert data.setup.targets == data.table.names[:1]
    assert read_data(FAULTS / "declared_classes.dat").setup.task == "classification"
    dataset = read_data(FAULTS / "train_and_test.mat").dataset
    assert dataset.sets["test"].table.options.sheet == "testData"
    assert "The test rows come from 'testData'." in dataset.split


@pytest.mark.parametrize(("file", "targets"), [("x_and_two_y.csv", ("Y1", "Y2")), ("y_first.csv", ("Y",))])
def test_files_whose_outputs_are_named(file, targets):
    assert read_data(FAULTS / file).setup.targets == targets
