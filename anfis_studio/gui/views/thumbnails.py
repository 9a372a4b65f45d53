"""Small multiples of every variable's terms."""

import math
from itertools import islice

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from anfis_studio.analysis.plots.charts import outline
from anfis_studio.analysis.plots.footprints import around, band
from anfis_studio.fis.edits.terms import extent
from anfis_studio.fis.slots import Slot, curved_slots
from anfis_studio.fis.system import Condition, Variable
from anfis_studio.fis.words.wording import abridged
from anfis_studio.gui.figures.figure import LEFT, PlotArea, pen, write
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import explained
from anfis_studio.gui.widgets.layouts import column, scrolling

_LEAST_WIDTH, _HEIGHT = 132, 70

# A variable, whether it is selected, and the index by which the selected rule uses it (None with no rule).
_Card = tuple[Variable, bool, bool, Condition | None]  # selected; whether a rule is; and what it says


@shielded
class _Sheet(QWidget):
    def __init__(self, owner: "Thumbnails") -> None:
        super().__init__()
        self._owner = owner
        self.cards: dict[Slot, _Card] = {}
        self._pictures: dict[Slot, tuple[object, QPixmap]] = {}
        explained(self, "Every variable's terms. Click one to edit it.")

    def _columns(self) -> int:
        fitting, count = max(self.width() // _LEAST_WIDTH, 1), max(len(self.cards), 3)
        return math.ceil(count / math.ceil(count / fitting))  # the same number on each line

    def places(self, within: QRect) -> dict[Slot, QRectF]:
        """Of the cards on the lines that cross that part of the sheet."""
        columns = self._columns()
        first, last = (max(y // _HEIGHT, 0) for y in (within.top(), within.bottom()))
        width = self.width() // columns
        return {
            slot: QRectF(i % columns * width, i // columns * _HEIGHT, width - 4, _HEIGHT - 4)
            for i, slot in islice(enumerate(self.cards), first * columns, (last + 1) * columns)
        }

    def rearrange(self) -> None:
        lines = math.ceil(len(self.cards) / self._columns())
        self.setMinimumHeight(lines * _HEIGHT)
        self._owner.area.setFixedHeight(min(lines, 2) * _HEIGHT)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.rearrange()

    def _picture(self, slot: Slot, place: QRectF) -> QPixmap:
        """Drawn once and kept, since a drag changes only one card."""
        key = (self.cards[slot], place.size(), look.theme, self.devicePixelRatioF())
        if slot not in self._pictures or self._pictures[slot][0] != key:
            picture = QPixmap((place.size() * self.devicePixelRatioF()).toSize())
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                _paint_card(
                    painter, QRectF(0.5, 0.5, place.width() - 1, place.height() - 1), self.cards[slot]
                )
            self._pictures[slot] = key, picture
        return self._pictures[slot][1]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for slot, place in self.places(event.rect()).items():
                painter.drawPixmap(place.topLeft(), self._picture(slot, place))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for slot, place in self.places(self.rect()).items():
            if place.contains(event.position()):
                self._owner.document.select(slot)
                self._owner.document.navigated.emit("Membership")


def _paint_card(painter: QPainter, area: QRectF, card: _Card) -> None:
    (variable, selected, has_rule, used), theme, line = card, look.theme, painter.fontMetrics().height()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen(theme.accent if selected else theme.line))
    painter.drawRoundedRect(area, 5, 5)
    term_name, metrics = f": {used.text(variable)}" if used else "", painter.fontMetrics()
    room = max(area.width() - 10 - metrics.horizontalAdvance(term_name), 40)
    caption = metrics.elidedText(variable.name, Qt.TextElideMode.ElideRight, int(room)) + term_name
    write(
        painter,
        QRectF(6, 2, area.width() - 10, line),
        caption,
        theme.muted if has_rule and not used else theme.text,
        LEFT,
    )
    if not variable.mfs:
        write(painter, area.adjusted(6, line, -6, 0), "no terms", theme.muted, LEFT)
    frame = PlotArea(area.adjusted(6, line + 3, -6, -5), extent(variable))
    for index, term in enumerate(variable.mfs):
        lit, points = used is not None and index in used.terms, outline(term, frame.x_span, 41)
        if term.lower:
            points = around(*band(term, frame.x_span, 41))
        if lit or term.lower:
            frame.fill(painter, *points, theme.colour(index, 110 if lit else 20 if has_rule else 60))
        frame.line(painter, *points, pen(theme.colour(index, 255 if lit or not has_rule else 70)))


class Thumbnails(SystemView):
    """A card per variable, in which the selected rule's terms light up."""

    def __init__(self, workspace: Workspace, *, marks_selection: bool) -> None:
        super().__init__(workspace)
        self._marks_selection = marks_selection
        self.sheet = _Sheet(self)
        self.area = scrolling(self.sheet)
        self.lay_out(column(self.area))

    def refresh(self) -> None:
        system, document = abridged(self.system), self.document
        rule = None if document.rule is None else system.rules[document.rule]
        selected = document.slot if self._marks_selection else None
        cards = {
            slot: (
                slot.variable(system),
                slot == selected,
                rule is not None,
                slot.condition(rule) if rule else None,
            )
            for slot in curved_slots(system)
            if self._marks_selection or slot.variable(system).mfs
        }
        if self.differs("cards", cards):
            self.sheet.cards = cards
            self.sheet.rearrange()
