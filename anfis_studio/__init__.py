"""ANFIS Studio: design, train and export fuzzy inference systems.

>>> import numpy as np
>>> import anfis_studio as anfis
>>> x = np.linspace(0, 3, 50)[:, None]
>>> system = anfis.train(x, np.sin(x[:, 0])).system
>>> system.evaluate([[1.5]]).round(2)
array([[1.]])
"""

from importlib import import_module
from typing import TYPE_CHECKING

from anfis_studio.core.version import __version__ as __version__

if TYPE_CHECKING:  # "as" tells a type checker that the name is public
    from anfis_studio.analysis.assessment import assess as assess
    from anfis_studio.analysis.description import describe as describe
    from anfis_studio.analysis.importance import importance as importance
    from anfis_studio.analysis.sampling import sample as sample
    from anfis_studio.control.controller import Controller as Controller
    from anfis_studio.control.loop import Loop as Loop
    from anfis_studio.control.loop import Plant as Plant
    from anfis_studio.control.loop import Scenario as Scenario
    from anfis_studio.control.response import simulate as simulate
    from anfis_studio.control.tuning import tune_loop as tune_loop
    from anfis_studio.core.errors import AnfisError as AnfisError
    from anfis_studio.core.errors import NoRuleFiredWarning as NoRuleFiredWarning
    from anfis_studio.core.errors import ReadingWarning as ReadingWarning
    from anfis_studio.data.prepare.data import Data as Data
    from anfis_studio.data.prepare.formulas import Formula as Formula
    from anfis_studio.data.prepare.loading import read_data as read_data
    from anfis_studio.data.prepare.setup import Lag as Lag
    from anfis_studio.data.prepare.setup import Setup as Setup
    from anfis_studio.data.prepare.setup import default_setup as default_setup
    from anfis_studio.data.prepare.splits import Split as Split
    from anfis_studio.data.read.reader import read_table as read_table
    from anfis_studio.data.table import Table as Table
    from anfis_studio.data.writing import write_table as write_table
    from anfis_studio.fis.checks.problems import problems as problems
    from anfis_studio.fis.constraint import Constraint as Constraint
    from anfis_studio.fis.curves.footprint import Lower as Lower
    from anfis_studio.fis.edits.footprints import to_type1 as to_type1
    from anfis_studio.fis.edits.footprints import to_type2 as to_type2
    from anfis_studio.fis.edits.variables import to_sugeno as to_sugeno
    from anfis_studio.fis.system import Condition as Condition
    from anfis_studio.fis.system import Group as Group
    from anfis_studio.fis.system import MembershipFunction as MembershipFunction
    from anfis_studio.fis.system import Rule as Rule
    from anfis_studio.fis.system import System as System
    from anfis_studio.fis.system import Variable as Variable
    from anfis_studio.fis.tree import Tree as Tree
    from anfis_studio.fis.words.answers import in_words as in_words
    from anfis_studio.learn.result import Result as Result
    from anfis_studio.learn.smaller.simplify import simplify as simplify
    from anfis_studio.learn.start.structures import grid as grid
    from anfis_studio.learn.training import train as train
    from anfis_studio.learn.tuning import tune as tune
    from anfis_studio.learn.words.table import learn_rules as learn_rules
    from anfis_studio.model.model import Model as Model
    from anfis_studio.model.predictor import Predictor as Predictor
    from anfis_studio.project.crossvalidation import cross_validate as cross_validate
    from anfis_studio.project.design import Design as Design
    from anfis_studio.project.design import Project as Project
    from anfis_studio.project.examples.catalogue import example as example
    from anfis_studio.project.explaining import explain as explain
    from anfis_studio.project.file.storage import load_project as load_project
    from anfis_studio.project.forecasts import forecast as forecast
    from anfis_studio.project.loops import learned_plant as learned_plant
    from anfis_studio.project.opening import load as load
    from anfis_studio.project.opening import load_design as load_design
    from anfis_studio.project.opening import save as save
    from anfis_studio.project.rivals import compare as compare
    from anfis_studio.project.rule_reading import read_rules as read_rules
    from anfis_studio.project.runs import repeat as repeat
    from anfis_studio.project.runs import run as run
    from anfis_studio.project.runs import run_all as run_all
    from anfis_studio.project.seeking import seek as seek
    from anfis_studio.project.settings import Settings as Settings

# Each name is loaded on first use, so that importing the package, and `--help`, cost next to nothing.
_HOMES = {
    "analysis.assessment": ("assess",),
    "analysis.description": ("describe",),
    "analysis.importance": ("importance",),
    "analysis.sampling": ("sample",),
    "control.controller": ("Controller",),
    "control.loop": ("Loop", "Plant", "Scenario"),
    "control.response": ("simulate",),
    "control.tuning": ("tune_loop",),
    "core.errors": ("AnfisError", "NoRuleFiredWarning", "ReadingWarning"),
    "data.prepare.data": ("Data",),
    "data.prepare.formulas": ("Formula",),
    "data.prepare.loading": ("read_data",),
    "data.prepare.setup": ("Lag", "Setup", "default_setup"),
    "data.prepare.splits": ("Split",),
    "data.read.reader": ("read_table",),
    "data.table": ("Table",),
    "data.writing": ("write_table",),
    "fis.words.answers": ("in_words",),
    "fis.edits.footprints": ("to_type1", "to_type2"),
    "fis.edits.variables": ("to_sugeno",),
    "fis.curves.footprint": ("Lower",),
    "fis.checks.problems": ("problems",),
    "fis.constraint": ("Constraint",),
    "fis.system": ("Condition", "Group", "MembershipFunction", "Rule", "System", "Variable"),
    "fis.tree": ("Tree",),
    "learn.result": ("Result",),
    "learn.smaller.simplify": ("simplify",),
    "learn.start.structures": ("grid",),
    "learn.training": ("train",),
    "learn.tuning": ("tune",),
    "learn.words.table": ("learn_rules",),
    "model.model": ("Model",),
    "model.predictor": ("Predictor",),
    "project.crossvalidation": ("cross_validate",),
    "project.design": ("Design", "Project"),
    "project.examples.catalogue": ("example",),
    "project.loops": ("learned_plant",),
    "project.explaining": ("explain",),
    "project.forecasts": ("forecast",),
    "project.opening": ("load", "load_design", "save"),
    "project.rule_reading": ("read_rules",),
    "project.runs": ("run_all", "repeat", "run"),
    "project.rivals": ("compare",),
    "project.seeking": ("seek",),
    "project.settings": ("Settings",),
    "project.file.storage": ("load_project",),
}

if not TYPE_CHECKING:  # a type checker goes by the imports above
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def _guarded(public):
        from anfis_studio.core.arguments import guarded

        if not isinstance(public, type):
            public = guarded(public)
            public.__module__ = __name__  # where pickle finds it
        elif hasattr(public, "__dataclass_fields__"):
            public.__init__ = guarded(public.__init__)
        return public

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = _guarded(getattr(import_module(f"{__name__}.{module}"), name))
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
