"""A slider and a field, or a drop-down, for each column that a model reads."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from anfis_studio.analysis.explain.subject import Subject
from anfis_studio.core.arrays import Floats
from anfis_studio.core.names import shortened
from anfis_studio.core.text import rough
from anfis_studio.gui.widgets.controls import Dropdown, Field, ShortLabel, explained
from anfis_studio.gui.widgets.layouts import clear, column
from anfis_studio.gui.widgets.pager import Pager

_STEPS = 200


class FactorControls(QWidget):
    """One line per factor, in the table's own units."""

    entered = Signal(int, str)  # a factor's position, and its number or label

    def __init__(self, turned: Callable[[], None]) -> None:
        super().__init__()
        self.page, self._shown = Pager(turned), range(0)  # the owner places it, where it does not scroll away
        self.fields: dict[int, Field] = {}
        self.sliders: dict[int, QSlider] = {}
        self.choices: dict[int, Dropdown] = {}
        self._subject: Subject | None = None
        self._grid = QGridLayout()
        self._grid.setColumnStretch(2, 1)
        self.setLayout(column(self._grid, None))

    def _rebuild(self, subject: Subject) -> None:
        clear(self._grid)
        self.fields, self.sliders, self.choices = {}, {}, {}
        short = shortened([subject.factors[at].label for at in self._shown])
        for line, at in enumerate(self._shown):
            factor = subject.factors[at]
            caption, enter = ShortLabel(short[factor.label]), partial(self.entered.emit, at)
            caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            caption.setMaximumWidth(130)
            self._grid.addWidget(caption, line, 0)
            if factor.labels:
                self.choices[at] = Dropdown(f"Choose a category of {factor.name}.", enter)
                self._grid.addWidget(self.choices[at], line, 1, 1, 2)
                continue
            field = self.fields[at] = Field(f"Type a value of {factor.name}.", enter)
            field.setFixedWidth(72)
            slider = self.sliders[at] = QSlider(Qt.Orientation.Horizontal)
            slider.setMaximum(_STEPS)
            explained(slider, f"Slide {factor.name} over its range.")
            slider.valueChanged.connect(partial(self._slide, at))
            self._grid.addWidget(field, line, 1)
            self._grid.addWidget(slider, line, 2)

    def show_row(self, subject: Subject, row: Floats) -> None:
        """Show these values, without calling back."""
        shown = self.page.page_of([factor.name for factor in subject.factors])
        if self._subject is None or (self._subject.factors, self._shown) != (subject.factors, shown):
            self._shown = shown
            self._rebuild(subject)
        self._subject = subject
        for at, choice in self.choices.items():
            choice.offer(((label, label) for label in subject.factors[at].labels), subject.text(at, row[at]))
        for at, slider in self.sliders.items():
            self.fields[at].show_text(subject.text(at, row[at]))
            low, high = subject.inputs[at].range
            slider.blockSignals(True)
            slider.setValue(round(min(max((row[at] - low) / (high - low or 1), 0), 1) * _STEPS))
            slider.blockSignals(False)

    def _slide(self, at: int, step: int) -> None:
        assert self._subject is not None
        low, high = self._subject.inputs[at].range
        rounded = float(rough(low + (high - low) * step / _STEPS, low, high, finer=1))
        self.entered.emit(at, repr(min(max(rounded, low), high)))
