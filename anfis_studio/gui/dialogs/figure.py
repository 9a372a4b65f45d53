"""Saving a figure for a paper, with a preview. The choices are kept for the next one."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import msgspec
from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLineEdit, QWidget

from anfis_studio.gui.dialogs.dialog import Dialog
from anfis_studio.gui.dialogs.files import ask_to_save
from anfis_studio.gui.figures.figure import Figure
from anfis_studio.gui.figures.printing import FIGURE_FILTERS, image, save_figure
from anfis_studio.gui.figures.style import MILLIMETRES, POINTS, WIDTHS, Style, is_fit_plot, labels_of
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.widgets.controls import (
    Dropdown,
    button,
    explained,
    label,
    show_value,
    spin_box,
    tick_box,
)
from anfis_studio.gui.widgets.layouts import column, form, panel, row, scrolling
from anfis_studio.gui.widgets.tables import clipboard

_SETTING = "figure style"
_PREVIEW = 600, 460
_MOST_LABELS = 24
_OTHER = 0


def remembered_style() -> Style:
    """That of the figure last saved."""
    with suppress(msgspec.DecodeError):  # none was, or the setting is damaged
        return msgspec.json.decode(str(QSettings().value(_SETTING, "")), type=Style)
    return Style()


class FigureDialog(Dialog):
    """The choices on the left, and the figure as it will be saved on the right."""

    written = Signal(str)

    def __init__(self, parent: QWidget, workspace: Workspace, figure: Figure) -> None:
        super().__init__(parent, workspace, "Save figure")
        self.figure, self.chosen, self._drawing = figure, remembered_style(), Runner(self)
        self.finished.connect(self._drawing.cancel)
        self.preset = Dropdown("The usual widths of a journal's columns.", self._take_preset, 22)
        self.across, self.down = (
            spin_box(*MILLIMETRES, f"The {side} on paper.", partial(self._change, side), " mm")
            for side in ("width", "height")
        )
        self.points = spin_box(
            *POINTS, "The size of the text on paper.", partial(self._change, "points"), " pt"
        )
        self.ticks = {
            name: tick_box(text, tip, partial(self._change, name))
            for name, text, tip in (
                ("grey", "Greyscale", "Series are told apart by their dashes and shapes."),
                ("r_squared", "R² of each set", "In the legend."),
                (
                    "margins",
                    "±20 % lines",
                    "Where the prediction is a fifth above or below the actual value.",
                ),
            )
            if name == "grey" or is_fit_plot(figure)
        }
        for name, box in self.ticks.items():
            box.setChecked(getattr(self.chosen, name))
        sizes = form(
            ("Width", self.preset), ("Size", row(self.across, "×", self.down)), ("Text", self.points)
        )
        self.labels = {text: self._label_field(text) for text in labels_of(figure)[:_MOST_LABELS]}
        fields = column(label("Labels" if self.labels else "", "heading"), *self.labels.values(), None)
        choices = panel(column(sizes, *self.ticks.values(), (scrolling(panel(fields)), 1)))
        choices.setFixedWidth(290)
        self.preview = label()
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setMinimumSize(*_PREVIEW)
        self.copy = button("Copy", "Put the figure on the clipboard, as an image.", self._copy)
        self.save = button("Save…", "As PNG, SVG or PDF, or its numbers as CSV.", self._save, "primary")
        self.lay_out(row(choices, (self.preview, 1)), self.copy, self.save)
        self._show()

    def _label_field(self, old: str) -> QLineEdit:
        field = QLineEdit(self.chosen.labels.get(old, old), placeholderText=old)
        field.setCursorPosition(0)
        explained(field, f"The text in place of '{old}'. Clear it to get that back.")
        field.textEdited.connect(partial(self._relabel, old))
        return field

    def _relabel(self, old: str, new: str) -> None:
        labels = {**self.chosen.labels, old: new or old}
        self._change("labels", {before: after for before, after in labels.items() if before != after})

    def _take_preset(self, width: int | None) -> None:
        if width == _OTHER:
            self.across.setFocus()
        else:
            self.chosen = replace(self.chosen, height=None)
            self._change("width", width)

    def _change(self, name: str, value: object) -> None:
        self.chosen = replace(self.chosen, **{name: value})  # type: ignore[arg-type]
        self._show()

    def _show(self) -> None:
        figure, style = self.figure, self.chosen
        width, height = style.page(figure).millimetres
        presets = [(mm, f"{name}, {mm} mm") for name, mm in WIDTHS.items()]
        preset = style.width if style.width in (None, *WIDTHS.values()) else _OTHER
        self.preset.offer([(None, "As the figure needs"), *presets, (_OTHER, "Other")], preset)
        for box, value in ((self.across, width), (self.down, height), (self.points, style.points)):
            show_value(box, round(value))
        self.notice.say(style.remark(figure), "warning")
        dpi = 25.4 * min(_PREVIEW[0] / width, _PREVIEW[1] / height) * self.devicePixelRatioF()
        self._drawing.follow(lambda job: image(figure, dpi, style), self._show_preview, self.notice.fail)

    def _show_preview(self, picture: QImage) -> None:
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(QPixmap.fromImage(picture))

    def _finish(self, message: str) -> None:
        QSettings().setValue(_SETTING, msgspec.json.encode(self.chosen).decode())
        self.written.emit(message)
        self.accept()

    def _copy(self) -> None:
        self.write(partial(image, self.figure, style=self.chosen), self._hand_over)

    def _hand_over(self, picture: QImage) -> None:
        clipboard().setImage(picture)
        self._finish("Copied the figure")

    def _save(self) -> None:
        if path := ask_to_save(self, "Save figure", self.figure.title, FIGURE_FILTERS):
            self.write(
                partial(save_figure, self.figure, path, self.chosen), lambda _: self._finish(f"Saved {path}")
            )
