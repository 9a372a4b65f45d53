"""Sliders and fields for the inputs at which the system is looked at."""

import math
from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider

from anfis_studio.core.names import shortened
from anfis_studio.core.text import digits_within
from anfis_studio.data.prepare.recipe import Feature
from anfis_studio.fis.edits.terms import extent
from anfis_studio.fis.system import System
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import Field, ShortLabel, explained
from anfis_studio.gui.widgets.layouts import clear, column, panel, scrolling
from anfis_studio.gui.widgets.pager import Pager
from anfis_studio.project.design import Design

_STEPS = 200
_COLUMNS = 3


class ProbeBar(SystemView):
    """One control per input, three to a line. With ``whole`` they are a tree's, not the selected system's."""

    def __init__(self, workspace: Workspace, *, whole: bool = False) -> None:
        super().__init__(workspace)
        self._whole, self._move = whole, self.document.set_inputs if whole else self.document.set_probe
        self.fields: dict[int, Field] = {}
        self.sliders: dict[int, QSlider] = {}
        self._skipped: Collection[int] = ()
        self._features: tuple[Feature, ...] = ()
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._area = scrolling(panel(self._grid))
        self.page = Pager(self.invalidate)
        self.lay_out(column(self.page, self._area))

    @property
    def _design(self) -> Design:
        design = self.document.design if self._whole else self.document.part
        assert design is not None
        return design

    @property
    def system(self) -> System:
        return self._design.system

    def skip(self, inputs: Collection[int]) -> None:
        """Leave out the inputs that a view varies itself."""
        self._skipped = tuple(inputs)
        self.invalidate()

    def inputs_shown(self) -> range:
        """The positions of the inputs on the page."""
        self._features = self._design.unsettled_model.recipe_for().inputs
        return self.page.page_of([feature.name for feature in self._features])

    def _rebuild(self, shown: list[int]) -> None:
        clear(self._grid)
        self.fields, self.sliders = {}, {}
        short = shortened([self._features[index].label for index in shown])
        for position, index in enumerate(shown):
            name = self._features[index].label
            slider = self.sliders[index] = QSlider(Qt.Orientation.Horizontal)
            slider.setMaximum(_STEPS)
            explained(slider, f"Slide {name} over its range.")
            slider.valueChanged.connect(partial(self._slide, index))
            field = self.fields[index] = Field(f"Type a value of {name}.", partial(self._type, index))
            field.setFixedWidth(84)
            caption = ShortLabel(short[name])
            caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            caption.setMaximumWidth(110)
            line, place = divmod(position, _COLUMNS)
            for offset, widget in enumerate((caption, field, slider)):
                self._grid.addWidget(widget, line, 3 * place + offset)
        for place in range(_COLUMNS):
            self._grid.setColumnStretch(3 * place + 2, int(place < len(shown)))
        lines = min(math.ceil(len(shown) / _COLUMNS), 3)
        self._area.setFixedHeight(lines * (self.fontMetrics().height() + 14))

    def refresh(self) -> None:
        shown = [index for index in self.inputs_shown() if index not in self._skipped]
        if self.differs("inputs", self._features, shown):
            self._rebuild(shown)
        probe = self.document.inputs if self._whole else self.document.probe
        assert self.document.design is not None
        recipe = self.document.design.unsettled_model.recipe_for()
        for index, field in self.fields.items():
            value, (low, high) = probe[index], extent(self.system.inputs[index])
            feature, slider, defined = self._features[index], self.sliders[index], not math.isnan(value)
            field.show_text(feature.text(value, digits_within(low, high)) if defined else "undefined")
            for control in (field, slider):
                control.setEnabled(not recipe.follows(feature))
            slider.blockSignals(True)
            slider.setValue(round(min(max((value - low) / (high - low), 0), 1) * _STEPS) if defined else 0)
            slider.blockSignals(False)

    def _slide(self, index: int, step: int) -> None:
        low, high = extent(self.system.inputs[index])
        self._move({index: low + (high - low) * step / _STEPS})

    def _type(self, index: int, text: str) -> None:
        with self.notice.catching():
            self._move({index: self._features[index].typed(text)})
