"""Tables with shaded cells, as figures: the rule table and the rule matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QGuiApplication, QPainter

from anfis_studio.analysis.rules.table import Entry, RuleTable
from anfis_studio.data.table import Table
from anfis_studio.gui.figures.figure import TYPE_PIXELS, pen, write
from anfis_studio.gui.qt.theme import Theme

_LINE, _PADDING, _WIDEST = 20, 12, 200


def _lines(entry: Entry) -> list[tuple[str, str]]:
    """A cell's texts, each with its fill."""
    lines = [(entry.text, entry.fill), *([(entry.slope.text, entry.slope.fill)] if entry.slope else [])]
    return [line for line in lines if line[0]]


@dataclass(frozen=True)
class TableFigure:
    """Ruled as in a journal, above and below the heading and at the foot."""

    title: str
    table: RuleTable

    @cached_property
    def _cells(self) -> Sequence[Sequence[list[tuple[str, str]]]]:
        return [list(map(_lines, row)) for row in (map(Entry, self.table.heading), *self.table.rows)]

    @cached_property
    def _widths(self) -> list[float]:
        font = QGuiApplication.font()
        font.setPixelSize(TYPE_PIXELS)
        measure = QFontMetricsF(font).horizontalAdvance
        return [
            min(max((measure(text) for cell in column for text, _ in cell), default=0), _WIDEST) + _PADDING
            for column in zip(*self._cells, strict=True)
        ]

    @cached_property
    def _heights(self) -> list[int]:
        return [_LINE * max(*map(len, row), 1) + 4 for row in self._cells]

    @property
    def size(self) -> tuple[int, int]:
        return int(sum(self._widths)) + 5, sum(self._heights) + 4

    least_size = size

    def numbers(self) -> Table:
        return self.table.numbers()

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        box = area.adjusted(2, 2, -2, -2)
        across, down, top = box.width() / sum(self._widths), box.height() / sum(self._heights), box.top()
        for index, (row, height) in enumerate(zip(self._cells, self._heights, strict=True)):
            left = box.left()
            for cell, width in zip(row, self._widths, strict=True):
                for at, (text, fill) in enumerate(cell):
                    offset = height * down / 2 + (at - len(cell) / 2) * _LINE
                    place = QRectF(left + 2, top + offset, width * across - 4, _LINE)
                    painter.fillRect(place, theme.ink(QColor(fill or theme.base)))
                    write(painter, place, text, theme.text)
                left += width * across
            top += height * down
            painter.setPen(pen(theme.text if index in (0, len(self._cells) - 1) else theme.line, 0.8))
            painter.drawLine(QPointF(box.left(), top), QPointF(box.right(), top))
        painter.setPen(pen(theme.text, 0.8))
        painter.drawLine(box.topLeft(), box.topRight())
