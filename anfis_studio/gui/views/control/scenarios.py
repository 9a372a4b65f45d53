"""The bar that picks and edits a scenario."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from anfis_studio.control.loop import Loop, Scenario
from anfis_studio.control.wording import parse_steps, steps_text
from anfis_studio.core.names import checked_name, distinct
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.control.loop_view import LoopView, show_number
from anfis_studio.gui.widgets.controls import Dropdown, Field, IconButton, ShortLabel
from anfis_studio.gui.widgets.layouts import row

_ONE_LINE = 680  # pixels
_NUMBERS = {
    "load": ("Load", "Added to the effort from halfway through the run."),
    "noise": ("Noise", "The standard deviation of the sensor's noise."),
    "gain": ("Gain ×", "A factor on the plant's gain."),
    "extra_delay": ("Delay +", "Seconds added to the plant's dead time."),
}


@shielded
class ScenarioBar(LoopView):
    """Tuning takes all the scenarios; the plots show the one picked here."""

    picked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._wanted = 0
        self.choice = Dropdown("The scenario to show. Tuning takes them all.", self._pick)
        self.name = Field("The scenario's name.", self._rename)
        self.name.editingFinished.connect(partial(self._show_name, False))
        self.name.hide()
        self.rename = IconButton("pencil-outline", "Rename this scenario.", partial(self._show_name, True))
        self.add = IconButton("plus", "Add a copy of this scenario.", self._add)
        self.remove = IconButton("trash-can-outline", "Delete this scenario.", self._remove)
        self.setpoint = Field(
            "The set point from t = 0. Add later steps as in: 1; 0.5 at 4", self._type_steps
        )
        self.numbers = {
            name: self.number_field(tip, partial(self._set, name)) for name, (_, tip) in _NUMBERS.items()
        }
        picking = row((self.choice, 1), (self.name, 1), self.rename, self.add, self.remove)
        values = row(ShortLabel("Set point"), (self.setpoint, 3))
        for name, (text, _) in _NUMBERS.items():
            values.addWidget(ShortLabel(text))
            values.addWidget(self.numbers[name], 2)
        self._parts = row((picking, 1), (values, 3))
        self.lay_out(self._parts)

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._parts.setDirection(ways.TopToBottom if self.width() < _ONE_LINE else ways.LeftToRight)

    @property
    def _at(self) -> int:
        return min(self._wanted, len(self.loop.scenarios) - 1)

    @property
    def scenario(self) -> Scenario:
        """The one that is picked."""
        return self.loop.scenarios[self._at]

    def _pick(self, index: int) -> None:
        self._wanted = index
        self.invalidate()
        self.picked.emit()

    def _with(self, loop: Loop, *scenarios: Scenario) -> Loop:
        """The loop with these in place of the one that is picked."""
        return loop.changed(
            scenarios=(*loop.scenarios[: self._at], *scenarios, *loop.scenarios[self._at + 1 :])
        )

    def _set(self, name: str, loop: Loop, value: Any) -> Loop:
        return self._with(loop, replace(self.scenario, **{name: value}))

    def _type_steps(self, text: str) -> None:
        self.change("Change the set point", lambda loop: self._with(loop, parse_steps(text, self.scenario)))

    def _show_name(self, typing: bool) -> None:
        """Put the field in the list's place, or the reverse, and hand it the keyboard."""
        shown, hidden = (self.name, self.choice) if typing else (self.choice, self.name)
        shown.show()
        if typing or hidden.hasFocus():
            shown.setFocus(Qt.FocusReason.TabFocusReason)
        hidden.hide()

    def _rename(self, text: str) -> None:
        others = [each.name for at, each in enumerate(self.loop.scenarios) if at != self._at]
        self.change("Rename the scenario", lambda loop: self._set("name", loop, checked_name(text, others)))

    def _add(self) -> None:
        def added(loop: Loop) -> Loop:
            name = distinct([*(each.name for each in loop.scenarios), "Scenario", "Scenario"], " ")[-1]
            return loop.changed(scenarios=(*loop.scenarios, replace(self.scenario, name=name)))

        self.change("Add a scenario", added)
        self._pick(self.choice.count())

    def _remove(self) -> None:
        self.change("Delete the scenario", self._with)

    def refresh(self) -> None:
        scenarios = self.loop.scenarios
        self.choice.offer(enumerate(each.name for each in scenarios), self._at)
        self.name.show_text(self.scenario.name)
        self.remove.setEnabled(len(scenarios) > 1)
        self.setpoint.show_text(steps_text(self.scenario))
        for name, field in self.numbers.items():
            show_number(field, getattr(self.scenario, name))
