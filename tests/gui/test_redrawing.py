"""The window keeps still, and keeps answering, while its panels catch up."""

import sys
import threading
from functools import partial
from itertools import count
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import anfis_studio as anfis
from anfis_studio.analysis.assessment import thinned
from anfis_studio.analysis.plots.charts import Chart, Series
from anfis_studio.gui.figures.charts import figure_of, for_paper
from anfis_studio.gui.figures.printing import printed
from anfis_studio.gui.qt import jobs
from anfis_studio.gui.session import redrawing, trainer
from tests import tables


@pytest.mark.parametrize(("cost", "first_turn"), [(0, [0, 1, 2]), (1, [0])])
def test_slow_panels_take_a_turn_each_and_none_redraws_twice(app, monkeypatch, cost, first_turn):
    monkeypatch.setattr(redrawing, "time", SimpleNamespace(perf_counter=count(0, cost).__next__))
    redraws, done = app.window.workspace.redraws, []
    for panel in [partial(done.append, number) for number in range(3)] * 2:
        redraws.ask(panel)
    while not done:
        QApplication.processEvents()
    assert done == first_turn
    app.breathe()
    assert done == [0, 1, 2]


def test_a_panel_that_fails_does_not_strand_the_others(app, monkeypatch):
    redraws, done = app.window.workspace.redraws, []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: done.append(kind))
    redraws.ask(lambda: 1 / 0)
    redraws.ask(partial(done.append, "next"))
    app.breathe()
    assert done == [ZeroDivisionError, "next"]
    assert not redraws.under_way


@pytest.mark.parametrize("device", ["mouse", "keyboard"])
def test_input_never_meets_a_panel_that_is_out_of_date(app, device):
    app.document.reset(anfis.example("tipping"))
    app.settle()
    add, handle = app.window.variables.buttons["input"], app.window.windowHandle()
    add.setFocus()
    pressed = []
    add.pressed.connect(lambda: pressed.append(True))
    app.document.activate(None)  # as when a run starts, after which nothing may be edited
    assert add.isEnabled()
    if device == "mouse":
        QTest.mouseClick(handle, Qt.MouseButton.LeftButton, pos=add.mapTo(app.window, add.rect().center()))
    else:
        QTest.keyClick(handle, Qt.Key.Key_Space)
    assert not pressed


def test_nothing_moves_before_a_runs_first_frame(app, tmp_path, monkeypatch):
    app.drop(tables.written(tables.plant(), tmp_path))
    app.train()
    panel, go, run = app.window.training, threading.Event(), trainer.run_all
    monkeypatch.setattr(trainer, "run_all", lambda *given, **named: go.wait() and run(*given, **named))
    before = panel.loss.geometry(), panel.fit.geometry()
    app.click(panel.train, settle=False)
    seen = panel.loss.geometry(), panel.fit.geometry(), panel.stop.isEnabled(), panel.status.text()
    go.set()
    app.settle()
    assert seen == (*before, True, "Starting…")
    assert panel.status.text().startswith("Ran")


def test_row_numbers_have_room_for_the_last(app, tmp_path):
    app.drop(tables.written(tables.plant(12_000), tmp_path))
    header = app.view("Data").preview.verticalHeader()
    assert header.width() > header.fontMetrics().horizontalAdvance("12000")


def test_a_chart_prints_the_same_without_its_unseen_marks(application):
    x, y = np.random.default_rng(0).normal(size=(2, 30_000))
    chart = Chart("t", "x", "y", (Series("many", x, y, "points", 0, thinned(len(x))),))
    assert len(for_paper(chart).series[0].x) < 2000
    light, whole = (printed(figure_of(each, titled=True), ".png") for each in (for_paper(chart), chart))
    assert light == whole


@pytest.mark.parametrize("longest", [60, 0.01])
def test_a_job_waits_where_it_gives_way_while_the_window_paints_but_not_for_ever(monkeypatch, longest):
    monkeypatch.setattr(jobs, "_LONGEST_PAINT", longest)
    job = Thread(target=jobs.give_way)
    with jobs.painting():
        job.start()
        job.join(0.03 if longest > 1 else None)
        assert job.is_alive() == (longest > 1)
    job.join()
