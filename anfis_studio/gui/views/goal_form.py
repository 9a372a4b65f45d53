"""A goal as a form: one line for each output and input, and two fields for formulas."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from anfis_studio.analysis.explain.subject import Subject
from anfis_studio.analysis.seek.goal import Goal
from anfis_studio.analysis.seek.question import answer_names, spans
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.formula import quoted
from anfis_studio.core.names import shortened
from anfis_studio.core.text import number, typed_number
from anfis_studio.gui.widgets.controls import Dropdown, ShortLabel, explained, label
from anfis_studio.gui.widgets.layouts import clear, column
from anfis_studio.gui.widgets.pager import Pager

_ANY, _LOW, _HIGH, _BETWEEN = "any", "as low as possible", "as high as possible", "between"
_SIGNS = {"at least": ">=", "at most": "<=", "exactly": "="}
_NUMBER = r"\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*"


class GoalLine:
    """What is wanted of one quantity, or which category."""

    def __init__(self, name: str, labels: tuple[str, ...] = (), span: tuple[float, ...] = ()) -> None:
        self.name, self._labels = name, labels
        wishes = [_ANY, *_SIGNS, _BETWEEN, _LOW, _HIGH]
        self._entries = [(None, _ANY), *((each, each) for each in labels or wishes[1:])]
        self.wish = Dropdown(f"What you want of {name}.", lambda wish: self._show_fields(), 14)
        self.fields = QLineEdit(), QLineEdit()
        known = f" The model knows {number(span[0])} to {number(span[1])}." if span else ""
        for field, which in zip(self.fields, ("The", "The upper"), strict=True):
            explained(field, f"{which} value of {name}.{known}")
            field.setFixedWidth(64)

    def _count(self) -> int:
        return 0 if self._labels else 2 if self.wish.value == _BETWEEN else int(self.wish.value in _SIGNS)

    def _show_fields(self) -> None:
        for at, field in enumerate(self.fields):
            field.setVisible(at < self._count())

    def take(self, conditions: list[str], minimise: list[str], maximise: list[str]) -> None:
        """Show the first of these that the line can, and remove it from its list."""
        name = rf"\s*(?:{re.escape(self.name)}|{re.escape(quoted(self.name))})\s*"
        forms = [(each, conditions, rf"{name}=\s*{re.escape(each)}") for each in self._labels] or [
            *((wish, conditions, name + sign + _NUMBER) for wish, sign in _SIGNS.items()),
            (_BETWEEN, conditions, f"{_NUMBER}<={name}<={_NUMBER}"),
            (_LOW, minimise, name),
            (_HIGH, maximise, name),
            (_HIGH, minimise, rf"-\({name}\)"),
        ]
        self.wish.offer(self._entries, None)
        for wish, texts, pattern in forms:
            if found := next(filter(None, map(partial(re.fullmatch, pattern), texts)), None):
                texts.remove(found.string)
                self.wish.offer(self._entries, wish)
                for field, value in zip(self.fields, found.groups(), strict=False):
                    field.setText(value)
                break
        self._show_fields()

    def give(self, conditions: list[str], minimise: list[str], maximise: list[str]) -> None:
        """Add what the line says to its list."""
        wish, texts = self.wish.value, [field.text() for field in self.fields[: self._count()]]
        if not all(map(str.strip, texts)):
            raise AnfisError(f"Type a number for {self.name}, or choose '{_ANY}'.")
        values = [number(typed_number(text), None) for text in texts]
        if self._labels and wish is not None:
            conditions.append(f"{self.name} = {wish}")
        elif wish in _SIGNS:
            conditions.append(f"{self.name} {_SIGNS[wish]} {values[0]}")
        elif wish == _BETWEEN:
            conditions.append(f"{values[0]} <= {self.name} <= {values[1]}")
        elif wish is not None:
            (minimise if wish == _LOW else maximise).append(self.name)


def _parts(field: QLineEdit) -> list[str]:
    return [part.strip() for part in field.text().split(";") if part.strip()]


class GoalForm(QWidget):
    """Reads and shows a ``Goal``. What no line can say goes in the fields for formulas."""

    entered = Signal()

    def __init__(self, turned: Callable[[], None]) -> None:
        super().__init__()
        self.page, self._page_shown = Pager(turned), 0  # the owner places it, where it does not scroll away
        self.lines: dict[str, GoalLine] = {}
        self.cost, self.ties = QLineEdit(), QLineEdit()
        explained(self.cost, "A formula to make as low as possible, such as a cost.")
        explained(self.ties, "Conditions on formulas of the inputs and outputs, with ; between them.")
        self._grid = QGridLayout()
        self._grid.setColumnStretch(4, 1)
        formulas = label("Lowest cost", "heading"), self.cost, label("Other conditions", "heading"), self.ties
        self.setLayout(column(self._grid, *formulas, None))
        for field in (self.cost, self.ties):
            field.returnPressed.connect(self.entered)

    def ask_about(self, subject: Subject) -> None:
        """Make a line for each of a model's outputs, and for each input on the page."""
        clear(self._grid)
        page, known = self.page.page_of([factor.name for factor in subject.factors]), spans(subject)
        self._page_shown = self.page.currentIndex()
        ends = ((subject.factors[at], known[:, at].tolist()) for at in page)
        outputs = [GoalLine(name) for name in answer_names(subject)]
        inputs = [GoalLine(factor.name, factor.labels, tuple(span)) for factor, span in ends]
        self.lines = {line.name: line for line in outputs + inputs}
        at, controls, short = 0, list[QWidget](), shortened(list(self.lines))
        for title, lines in (("Outputs", outputs), ("Inputs", inputs)):
            self._grid.addWidget(label(title, "heading"), at, 0, 1, 4)
            for place, line in enumerate(lines, at + 1):
                caption = ShortLabel(short[line.name])
                caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                caption.setFixedWidth(120)
                for across, widget in enumerate((caption, line.wish, *line.fields)):
                    self._grid.addWidget(widget, place, across)
                controls += [line.wish, *line.fields]
                for field in line.fields:
                    field.returnPressed.connect(self.entered)
            at += len(lines) + 1
        for before, after in zip([self.cost, *controls], [*controls, self.cost], strict=True):
            QWidget.setTabOrder(before, after)
        QWidget.setTabOrder(self.cost, self.ties)
        numbers = [factor.name for factor in subject.factors if not factor.labels] or ["x"]
        first, second = (numbers * 2)[:2]
        self.cost.setPlaceholderText(f"optional, such as 3*{first} + {second}")
        self.ties.setPlaceholderText(f"optional, such as {second} / {first} <= 0.5")

    def turn_page(self, subject: Subject) -> None:
        """Show the page that was picked. Wishes for the inputs of other pages stay in sight as formulas."""
        try:
            goal = self.goal(None)
        except AnfisError:
            self.page.setCurrentIndex(self._page_shown)
            raise
        self.ask_about(subject)
        self.show_goal(goal)

    def show_goal(self, goal: Goal) -> None:
        """Fill in the form."""
        conditions, minimise, maximise = list(goal.conditions), list(goal.minimise), list(goal.maximise)
        for line in self.lines.values():
            line.take(conditions, minimise, maximise)
        self.cost.setText("; ".join(minimise + [f"-({text})" for text in maximise]))
        self.ties.setText("; ".join(conditions))

    def goal(self, interval: float | None) -> Goal:
        """What the form says."""
        conditions, minimise, maximise = list[str](), list[str](), list[str]()
        for line in self.lines.values():
            line.give(conditions, minimise, maximise)
        return Goal(
            (*conditions, *_parts(self.ties)), (*minimise, *_parts(self.cost)), tuple(maximise), interval
        )
