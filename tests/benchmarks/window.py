"""How the window and the command line keep up: python -m tests.benchmarks.window [ROWS]"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication

import anfis_studio as anfis
from anfis_studio.data.conversion import table_of
from anfis_studio.data.prepare.setup import Lag
from anfis_studio.formats.catalogue import FORMATS
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.shell.app import prepare
from tests import tables
from tests.gui.driver import EVERY_VIEW, Driver, isolate

SHOW_WINDOW = """
import os
from anfis_studio.gui.shell.window import Window
Window.paintEvent = lambda *_: os._exit(0)
from anfis_studio.cli.main import main
main([])
"""


def made_up(rows, inputs, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, (inputs, rows)).round(4)
    y = np.sin(x[0]) + x[1] * x[-1] / 30 + rng.normal(0, 0.1, rows)
    return table_of(f"{rows}x{inputs}.csv", [*(f"x{i}" for i in range(inputs)), "y"], [*x, y.round(4)])


def logged(rows):
    """The same as a plant's logger writes it: with a time, a serial number and a category on each row."""
    numbers, rng = made_up(rows, 6), np.random.default_rng(0)
    times = np.datetime_as_string(np.datetime64("2024-01-01T00:00:00") + np.arange(rows))
    texts = times, np.char.mod("A%08x", rng.permutation(rows)), rng.choice(["day", "late", "night"], rows)
    names = ["time", "serial", "shift", *numbers.names]
    return table_of("log.csv", names, [*texts, *(column.values for column in numbers.columns)])


def watched(app, title, act):
    """Do something under a real event loop; print how long it took and the longest gap of a 5 ms timer.

    A gap counts for no more than the processor time spent in it, since other programs run too.
    """
    beats, spent, loop = [time.perf_counter()], [time.process_time()], QEventLoop()
    runners = app.window.findChildren(Runner)

    def beat():
        beats.append(time.perf_counter())
        spent.append(time.process_time())
        if (
            len(beats) > 4
            and not app.window.workspace.redraws.pending
            and not any(r.busy for r in runners)
            and not any(r.busy for r in app.window.findChildren(Runner))
        ):
            loop.quit()

    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    QTimer.singleShot(0, act)
    loop.exec()
    timer.stop()
    stall = np.minimum(np.diff(beats), np.diff(spent)).max()
    print(
        f"{title:52} {beats[-1] - beats[0]:7.2f} s   longest stall {1e3 * stall:5.0f} ms",
        flush=True,
    )


def drag_frames(app, title):
    editor, times = app.window.show_view("Membership").editor, []
    app.settle()
    start = app.handle(editor, 0)
    app.drag(editor.viewport(), start, start + QPoint(150, 0), 50, lambda: times.append(time.perf_counter()))
    print(f"{title:52} {1e3 * np.median(np.diff(times)):7.1f} ms a frame")


def use(app, settings):
    app.document.apply("Settings", replace(app.document.project, settings=settings))


def commands(folder):
    small = tables.written(tables.plant(), folder)
    anfis.save(anfis.run(tables.data_of(tables.plant())), folder / "m.fis")
    program = [sys.executable, "-m", "anfis_studio"]
    for title, command in (
        ("window shown", [sys.executable, "-c", SHOW_WINDOW]),
        ("--help", [*program, "--help"]),
        ("predict, 160 rows", [*program, "predict", folder / "m.fis", small]),
        ("train, 160 rows", [*program, "train", small]),
        ("export to C", [*program, "export", folder / "m.fis", "-o", folder / "m.c"]),
    ):
        times = []
        for _ in range(5):
            began = time.perf_counter()
            subprocess.run(command, capture_output=True, check=True)
            times.append(time.perf_counter() - began)
        print(f"{title:52} {min(times):7.2f} s")


def against_the_api(app, title, settings):
    use(app, settings)
    trainer, window, alone = app.window.workspace.trainer, [], []
    watched(app, f"train: {title}", trainer.train)
    for _ in range(5):
        loop = QEventLoop()  # without the timer, which takes its own share of the interpreter
        trainer.findChild(Runner).busy_changed.connect(loop.quit)
        trainer.train()
        loop.exec()
        window.append(app.document.design.run.seconds)
        app.settle()
        alone.append(anfis.run(app.document.project.data, settings).run.seconds)
    print(
        f"{'  in the window, over the API':52} {np.median(window) / np.median(alone):7.2f} x, "
        f"of {np.median(alone):.2f} s"
    )


def tour(app, title):
    """Every view, and every way of writing the design out."""
    window, folder = app.window, app.folder
    for name in EVERY_VIEW:
        watched(app, f"{title}: {name}", lambda name=name: window.show_view(name))
    for command, name in (("save_as", "p.anfis"), ("report", "r.html"), ("report", "r.pdf"), ("export", "")):
        app.next_file = folder / name
        watched(app, f"{title}: {command} {name}", window.menus.actions[command].trigger)
    dialog = app.dialog
    for index, name in enumerate(FORMATS):
        watched(app, f"{title}: preview {name}", lambda index=index: dialog.formats.setCurrentRow(index))
    app.click(dialog.closer)
    watched(app, f"{title}: open project", lambda: window.filing.open(folder / "p.anfis"))


def large_table(app, title, path, lags=()):
    window = app.window
    app.document.reset(anfis.Project())
    watched(app, f"import {title}", lambda: window.filing.open(path))
    if lags:
        setup = replace(app.document.project.data.setup, lags=lags)
        watched(app, f"{title}: add lags", lambda: app.document.set_setup("Lags", setup))
    watched(app, f"{title}: Auto", window.workspace.trainer.train)
    drag_frames(app, f"{title}: drag with refit")
    tour(app, title)
    app.next_file = path
    watched(app, f"{title}: predict", window.menus.actions["predict"].trigger)
    app.next_file, dialog = app.folder / "predicted.csv", app.dialog
    watched(app, f"{title}: save the predictions", dialog.save.click)
    dialog.close()


def main(large):
    application = QApplication([])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands(folder)
        isolate(folder)
        prepare(application)
        app = Driver(folder)
        window = app.window
        small, big = (tables.written(made_up(*shape), folder) for shape in ((1250, 4), (large, 9)))
        log = tables.written(logged(large), folder)

        watched(app, "import 1,250 x 5", lambda: window.filing.open(small))
        against_the_api(app, "Auto", anfis.Settings())
        for epochs in (800, 3000):
            settings = anfis.Settings("grid", "hybrid", options={"epochs": epochs})
            against_the_api(app, f"hybrid, {epochs:,} epochs", settings)
        use(app, replace(settings, options={"epochs": 2000}))
        for name in EVERY_VIEW[1:]:
            app.view(name)
            watched(app, f"train, watching {name}", window.workspace.trainer.train)
        drag_frames(app, "drag with refit, 1,000 rows, 16 rules")
        use(
            app,
            anfis.Settings(
                "grid", "hybrid", options={"mfs": "7,7,7,6", "consequents": "constant", "epochs": 1}
            ),
        )
        watched(app, "train: 2,058 rules", window.workspace.trainer.train)
        drag_frames(app, "drag with refit, 2,058 rules")
        tour(app, "2,058 rules")

        large_table(app, f"{large:,} x 10 numbers", big)
        large_table(app, f"{large:,} rows of a log", log, lags=(Lag("y", (1, 2)),))
        app.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
