"""Figures on paper: every one by name, at its true size."""

import re
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

import anfis_studio as anfis
from anfis_studio.cli.main import main
from anfis_studio.gui.figures.catalogue import available, drawing_named
from anfis_studio.gui.figures.printing import image
from anfis_studio.gui.figures.source import Source
from anfis_studio.gui.figures.style import Style
from anfis_studio.project.file.storage import project_of


@pytest.fixture(scope="module")
def projects(application):
    quick = anfis.Settings(method="lm", options={"epochs": 2})
    trained = {name: project_of(anfis.run(anfis.example(name).data, quick)) for name in ("sinc", "iris")}
    return trained | {"motor": anfis.example("motor")}


@pytest.fixture
def plot(projects, tmp_path):
    anfis.save(projects["sinc"], tmp_path / "m.anfis")
    return lambda *arguments: main(["plot", str(tmp_path / "m.anfis"), *map(str, arguments)])


def test_every_figure_is_drawn_in_grey_and_has_its_numbers(projects):
    drawn = set()
    for project in projects.values():
        source = Source(project, project.design())
        for name in available(source).keys() - drawn:
            drawing = drawing_named(name, source)
            figure = drawing.figure()
            assert image(figure, 25, Style(90, grey=True)).allGray(), name
            assert len(figure.numbers()) == len(drawing.numbers()) > 0, name
            drawn.add(name)
    assert drawn >= {"terms", "loss", "fit", "roc", "surface", "network", "matrix", "effects", "response"}
    assert drawn >= {"heatmap", "inference", "rules", "path", "rule-path"}


def test_millimetres_and_points_are_real(plot, tmp_path):
    assert plot("fit", "--width", 90, "--font-size", 7, "--x-label", "mine", "-o", tmp_path / "fit.svg") == 0
    drawing = ElementTree.parse(tmp_path / "fit.svg").getroot()
    (label,) = (text for text in drawing.findall(".//{*}text") if text.text.strip() == "mine")
    points_per_unit = 90 / 25.4 * 72 / float(drawing.get("viewBox").split()[2])
    assert drawing.get("width") == "90mm"
    assert float(label.get("font-size")) * points_per_unit == pytest.approx(7, rel=0.01)
    assert plot("fit", "--width", 190, "-o", tmp_path / "fit.pdf") == 0
    width = re.search(rb"/MediaBox \[0 0 ([\d.]+)", (tmp_path / "fit.pdf").read_bytes())[1]
    assert float(width) == pytest.approx(190 / 25.4 * 72, abs=0.5)
    assert plot("fit", "--width", 127, "--height", 50.8, "-o", tmp_path / "fit.png") == 0
    assert QImage(str(tmp_path / "fit.png")).size().toTuple() == (1500, 600)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["roc"], "predicted against actual"),
        (["terms", "--of", "nothing"], "takes one of"),
        (["curve", "--set", "nothing=1"], "no input 'nothing'"),
        (["fit", "--width", "nan"], "from 40 to 400 mm"),
        (["fit", "--label", "a=b"], "'training'"),
        (["loss", "--r2"], "the figure 'fit'"),
    ],
)
def test_a_wrong_request_says_what_is_possible(plot, tmp_path, capsys, arguments, said):
    assert plot(*arguments, "-o", tmp_path / "f.png") == 2
    assert said in capsys.readouterr().err
    assert not (tmp_path / "f.png").exists()


def test_a_missing_library_is_named_where_a_picture_needs_it(plot, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("anfis_studio.cli.window._loads", lambda library: "EGL" not in library)
    assert plot() == plot("fit", "-o", tmp_path / "fit.csv") == 0
    assert plot("fit", "-o", tmp_path / "fit.svg") == 2
    assert "sudo apt install libegl1\n" in capsys.readouterr().err
