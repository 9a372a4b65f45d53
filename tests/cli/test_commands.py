import json
import re
import subprocess
import sys

import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.cli import window
from anfis_studio.cli.main import main
from anfis_studio.data.conversion import table_of
from anfis_studio.learn.catalogue import METHODS
from tests import tables


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in a folder that holds the sample tables; give its output and its notices."""
    monkeypatch.chdir(tmp_path)
    for table in (tables.plant(), tables.alloys(), tables.furnace()):
        tables.written(table, tmp_path)

    def call(*words, status=0):
        words = words[0].split() if len(words) == 1 else map(str, words)
        returned, captured = main(list(words)), capsys.readouterr()
        assert returned == status, captured.err
        return captured

    return call


def test_train_predict_rules_and_export(cli, tmp_path):
    out, err = cli("train plant.csv -o m.fis --json")
    result = json.loads(out)
    assert result["train_rmse"] < 0.07
    assert result["check_rmse"] < 0.1
    assert "Inputs: speed, load\nTargets: wear\nRows: 128 training, 32 checking" in err
    assert len(cli("rules m.fis").out.splitlines()) == result["rules"]
    cli("predict m.fis plant.csv -o out.csv")
    predicted = anfis.read_table("out.csv")
    assert predicted["wear_predicted"] == pytest.approx(predicted["wear"], abs=0.3)
    cli("export m.fis -o m.c")
    assert "int m_evaluate(" in (tmp_path / "m.c").read_text(encoding="utf-8")
    assert (
        json.loads(cli("train plant.csv --check 0 --method lm --epochs 2 --json").out)["check_rmse"] is None
    )


@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs(cli, short_polish, method):
    result = json.loads(cli(f"train plant.csv --method {method} --epochs 3 --json").out)
    assert result["train_rmse"] < tables.plant()["wear"].std()


def test_a_project_remembers_lags_and_labels(cli):
    cli("train furnace.csv --lags co2=1 --lags gas=2 --max-rules 2 -o series.anfis")
    assert "Forecast, 1 step" in cli("predict series.anfis furnace.csv -o out.xlsx").err
    assert json.loads(cli("train alloys.csv -o grade.anfis --json").out)["check_accuracy"] > 0.9
    assert (
        cli("predict grade.anfis alloys.csv")
        .out.splitlines()[0]
        .startswith("heat,metal,grade,grade_predicted,")
    )
    assert "class scores" in cli("export grade.anfis -o grade.fis").err
    assert "co2(t-1)" in cli("train series.anfis").err


def test_awkward_names_survive_a_fis_file(cli, tmp_path):
    plant = tables.plant()
    names = ("speed, in rpm", "温度 (°C)", "=wear")
    tables.written(table_of("odd.csv", names, [column.values for column in plant.columns]), tmp_path)
    cli("train", "odd.csv", "--inputs", "温度 (°C),speed, in rpm", "-o", "m.fis")
    # MATLAB drops the comments that hold the original names when it saves the file again.
    lines = (tmp_path / "m.fis").read_text(encoding="utf-8").splitlines()
    (tmp_path / "resaved.fis").write_text(
        "\n".join(line for line in lines if not line.startswith("%")), encoding="utf-8"
    )
    for model in ("m.fis", "resaved.fis"):
        cli(f"predict {model} odd.csv -o out.csv")
        assert anfis.read_table("out.csv").columns[3].values == pytest.approx(plant["wear"], abs=0.3)


@pytest.mark.parametrize("row", [3, 159])
@pytest.mark.parametrize("split", ["order", "random", "order --method readable"])
def test_a_mistyped_row_is_named_wherever_it_falls(cli, tmp_path, row, split):
    table = tables.plant()
    table["speed"][row] *= 1000
    tables.written(table, tmp_path)
    out, err = cli(f"train plant.csv --split {split} --json")
    assert set(re.findall(r"row (\d+)", err)) == {str(row + 1)}
    # A held-out row is scored whatever it holds, with the error of the others beside it.
    others = re.search(r"and (\S+) on the other rows", err)
    assert (float(others[1]) if others else json.loads(out)["check_rmse"]) < 0.1


def test_a_start_keeps_its_rule_table(cli):
    table = tables.plant()
    start = anfis.grid(np.c_[table["speed"], table["load"]], table["wear"], mfs=3, shape="trimf")
    anfis.save(start, "start.fis")
    assert json.loads(cli("train plant.csv --start start.fis -o m.fis --json").out)["check_rmse"] < 0.15
    assert anfis.load("m.fis").rules == start.rules
    assert anfis.load("m.fis").input_names == ("speed", "load")
    cli("predict m.fis plant.csv")


def test_inspect_check_and_crossval(cli):
    summary = json.loads(cli("inspect alloys.csv --json").out)
    assert summary["rows"] == 120
    assert [column["mean"] is None for column in summary["columns"]] == [False, True, True]
    assert "heat" in cli("inspect alloys.csv").out
    anfis.save(anfis.example("controller"), "c.fis")
    assert cli("check c.fis").out == "No problems.\n"
    assert json.loads(cli("crossval plant.csv --folds 2 --json").out)["mean"][0]["RMSE"] < 0.15


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train absent.csv -o m.fis", "absent.csv"),
        ("train plant.csv --target price -o m.fis", "no column 'price'"),
        ("train plant.csv --check 20 -o m.fis", "0.2 is 20 %"),
        ("train plant.csv --epochs 0 -o m.fis", "epochs"),
        ("train plant.csv --method magic -o m.fis", "magic"),
        ("train plant.csv --radius 0.3 -o m.fis", "subtractive"),
        ("train plant.csv --structure grid --mfs 900 -o m.fis", "810,000"),
        ("train plant.csv -o m.docx", "m.docx"),
        ("train plant.csv -o plant.csv", "would replace"),
        ("train plant.csv -o nowhere/m.fis", "nowhere"),
        ("train alloys.csv --task regression -o m.fis", "must hold numbers"),
        ("predict plant.csv plant.csv -o m.fis", "plant.csv"),
        ("trian plant.csv", "trian"),
    ],
)
def test_bad_input_gets_one_message_and_touches_nothing(cli, tmp_path, words, cause):
    (tmp_path / "m.fis").write_bytes(b"kept")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    out, err = cli(words, status=2)
    assert not out
    assert err.count("error: ") == 1
    assert cause in err.split("error: ")[1]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_demo_runs_in_the_terminal_with_no_display(cli):
    assert "If irradiance is" in cli("demo").out


def test_a_missing_library_is_named_by_its_package(cli, monkeypatch):
    monkeypatch.setattr(window.sys, "platform", "linux")
    monkeypatch.setattr(window, "_loads", lambda library: "cursor" not in library)
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", "unused")
    assert "apt install libxcb-cursor0\n" in cli("plant.csv", status=2).err


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--version", ["numpy"]),
        ("train plant.csv -o m.anfis", ["PySide6", "pandas", "scipy.optimize", "sklearn"]),
        ("predict m.fis plant.csv", ["anfis_studio.learn.objective", "jinja2", "pandas", "scipy"]),
        ("plot m.fis surface -o surface.csv", ["PySide6"]),
    ],
)
def test_commands_load_only_what_they_need(cli, words, unwanted):
    if "m.fis" in words:
        cli("train plant.csv --method hybrid --epochs 1 -o m.fis")
    code = (
        f"import atexit, sys; atexit.register(lambda: print(any(map(sys.modules.get, {unwanted})))); "
        "from anfis_studio.cli.main import main; main()"
    )
    printed = subprocess.run(
        [sys.executable, "-c", code, *words.split()], capture_output=True, check=True
    ).stdout
    assert printed.split()[-1] == b"False"


def test_concrete_beats_the_published_model(cli, shared):
    path = shared / "datasets/concrete.csv"
    runs = [json.loads(cli("train", path, "--seed", seed, "--json").out) for seed in range(3)]
    assert np.mean([run["check_rmse"] for run in runs]) < 6
    # The two estimates lie near Auto's threshold here, so rounding can tip one seed to the precise system.
    assert np.median([run["rules"] for run in runs]) <= 16


def test_training_into_a_project_keeps_its_designs(cli):
    cli("train plant.csv -o p.anfis")
    assert anfis.load_design("p.anfis").name == "Auto"
    assert "optimistic" in cli("train plant.csv --start p.anfis --seed 3 -o p.anfis").err
    first, other, second = anfis.load_project("p.anfis").designs
    assert {first.run.method, other.run.method} == {"readable", "precise"}
    assert first.data.table is other.data.table is second.data.table
    assert anfis.load("p.anfis") == second.system
    assert "--inputs does not match" in cli("train plant.csv --start p.anfis --inputs load", status=2).err


def test_codes_and_groups(cli, tmp_path):
    strength = {"304": 1, "316": 5, "316L": 2, "321": 9, "410": 4}
    lines = [
        f"run {i // 10},{grade},{i % 7},{strength[grade] + i % 7}\n"
        for i, grade in enumerate(list(strength) * 20)
    ]
    (tmp_path / "steel.csv").write_text("run,grade,heat,y\n" + "".join(lines), encoding="utf-8")
    result = json.loads(cli("train steel.csv --labels grade --group run -o m.fis --json").out)
    assert (result["train_rows"], result["check_rows"]) == (80, 20)
    cli("predict m.fis steel.csv -o out.csv")
    predicted = anfis.read_table("out.csv")
    assert predicted["y_predicted"] == pytest.approx(predicted["y"], abs=1e-3)
