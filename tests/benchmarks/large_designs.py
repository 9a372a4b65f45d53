"""The window on many designs and on very large systems: python -m tests.benchmarks.large_designs"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

import anfis_studio as anfis
from anfis_studio.fis.system import MembershipFunction, Rule, System, Variable
from anfis_studio.gui.shell.app import prepare
from tests import tables
from tests.benchmarks.timing import seconds
from tests.benchmarks.window import made_up, watched
from tests.gui.driver import EVERY_VIEW, Driver, isolate


def wide_system(inputs, rules):
    """Every rule has a condition on every input."""
    rng = np.random.default_rng(0)
    terms = tuple(MembershipFunction(f"t{at}", "gaussmf", (8.0, 5.0 * at)) for at in range(3))
    answers = tuple(MembershipFunction(f"c{at}", "constant", (float(at),)) for at in range(10))
    return System(
        name="wide",
        kind="sugeno",
        inputs=tuple(Variable(f"x{at}", (0, 10), terms) for at in range(inputs)),
        outputs=(Variable("y", (0, 10), answers),),
        rules=tuple(Rule(tuple(rng.integers(1, 4, inputs).tolist()), (1 + at % 10,)) for at in range(rules)),
    )


def files(folder):
    """Each file to open, with the views to visit."""
    design = anfis.run(tables.data_of(made_up(1000, 8)))
    for count in (100, 200):
        designs = tuple(replace(design, name=f"Design {at}", identity=str(at)) for at in range(count))
        anfis.save(anfis.Project(design.data, designs, 0), path := folder / f"{count} designs.anfis")
        print(
            f"{'load_project: ' + path.stem:52} {seconds(lambda at=path: anfis.load_project(at), 3):7.2f} s"
        )
        yield path, ["Results/Compare"]
    design = anfis.run(
        tables.data_of(made_up(300, 1000)), anfis.Settings("fcm", "hybrid", options={"epochs": 1, "rules": 2})
    )
    anfis.save(design, path := folder / "1000 inputs, trained.anfis")
    yield path, EVERY_VIEW
    for inputs, rules in ((1000, 20), (300, 2000)):
        anfis.save(wide_system(inputs, rules), path := folder / f"{inputs} x {rules}.fis")
        yield path, EVERY_VIEW


def main():
    application = QApplication([])
    with tempfile.TemporaryDirectory() as name:
        isolate(folder := Path(name))
        prepare(application)
        app = Driver(folder)
        for path, views in files(folder):
            app.document.reset(anfis.Project())
            app.window.show_view("Membership")
            watched(app, f"open {path.stem}", lambda path=path: app.window.filing.open(path))
            for view in views:
                watched(app, f"{path.stem}: {view}", lambda view=view: app.window.show_view(view))
        app.close()


if __name__ == "__main__":
    main()
