"""The rules as a table to read and to edit: terms as chips, and slopes as coloured cells."""

from itertools import product

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyleOptionViewItem, QWidget

from anfis_studio.analysis.rules.phrases import Clause
from anfis_studio.analysis.rules.reading import Reading
from anfis_studio.analysis.rules.table import slope_key
from anfis_studio.gui.figures.figure import LEFT, write
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.rules.cells import DropDowns, EditableCells
from anfis_studio.gui.views.rules.chips import (
    CHIP_PADDING,
    MOST_CONDITIONS,
    abbreviated,
    paint_chip,
    paint_slope,
    rule_text,
    smaller,
)
from anfis_studio.gui.views.rules.rule_list import RuleList
from anfis_studio.gui.widgets.controls import Dropdown, tick_box
from anfis_studio.gui.widgets.layouts import column, panel
from anfis_studio.gui.widgets.tables import Index

_ARROW = 16  # pixels for a slope that has no room for its figure
_MEASURED_ROWS, _MEASURED_COLUMNS = 32, 16
_WIDEST = 170


@shielded
class _Chips(DropDowns):
    """Draws a variable's cell: its chip on the left, and its slope on the right."""

    slope_width, is_tight = _ARROW, False

    def words(self, chip: Clause) -> str:
        return abbreviated(chip.brief) if self.is_tight else chip.brief

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not self._cells.is_input(index.column()):
            super().paint(painter, option, index)
        elif option.state & QStyle.StateFlag.State_Selected:  # Qt's own painting would double the time
            painter.fillRect(option.rect, QColor(look.theme.selection))
        place = self._cells.order[index.row()], index.column()
        chip, slope = self._cells.chip(*place), self._cells.slope(*place)
        area = QRectF(option.rect).adjusted(3, 2.5, -3, -2.5)
        painter.save()
        painter.setFont(smaller(option.font))
        if slope:
            cell = QRectF(
                area.right() - self.slope_width, area.top() - 2, self.slope_width, area.height() + 4
            )
            paint_slope(painter, cell, slope, figure=self.slope_width > _ARROW)
            area.setRight(cell.left() - 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if chip:
            paint_chip(painter, area, self.words(chip), chip.terms, hollow=chip.negated)
        painter.setPen(look.theme.line)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawLine(option.rect.topRight(), option.rect.bottomRight())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(look.theme.accent)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        painter.restore()


@shielded
class _Caption(QWidget):
    """The selected rule in words; with none, how to read the table."""

    reading: Reading | None = None
    key: tuple[str, ...] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if (rule := self.reading) is not None:
                details = [rule.meanings(MOST_CONDITIONS), *rule.equations]
                rule_text(rule, self.font(), self.width(), details).drawContents(painter)
                return
            painter.setFont(smaller(self.font()))
            line = painter.fontMetrics().height() + 1
            for place, text in enumerate(filter(None, self.key)):
                write(
                    painter,
                    QRectF(5, 4 + place * line, self.width() - 10, line),
                    text,
                    look.theme.muted,
                    LEFT,
                )


@shielded
class RuleTableView(RuleList):
    """A row per rule and a column per variable."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table = EditableCells(self)
        self._chips, self.caption = _Chips(self._table), _Caption()
        self.caption.setFixedHeight(4 * self.fontMetrics().height() + 12)
        self.answer = Dropdown("The output whose slopes are shown.", lambda _: self._fit())
        self.more = tick_box("Weights", "Show each rule's connective, weight and lock.", self._show_more)
        self._asked_for_more: bool | None = None
        tip = "Double-click a cell, or press F2, to pick its term."
        self._show(self._table, tip, panel(column(self.caption)), self.answer, self.more)
        self.grid.setItemDelegate(self._chips)
        self.grid.horizontalHeader().setFont(smaller(self.font()))
        self.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        trigger = QAbstractItemView.EditTrigger
        self.grid.setEditTriggers(trigger.DoubleClicked | trigger.SelectedClicked | trigger.EditKeyPressed)

    def _show_more(self, on: bool) -> None:
        self._asked_for_more = on
        self._fit()

    def refresh(self) -> None:
        super().refresh()
        self._describe()

    def _describe(self) -> None:
        if not self.cells.headings:
            return
        book, lit = self.cells.book, self.document.rule
        slopes = slope_key(book, self._table.answer, range(len(book.inputs)))
        self.caption.reading = book[lit] if lit is not None and lit < len(book) else None
        self.caption.key = (
            "Select a rule to read it. Double-click a cell to change its term.",
            slopes
            and "Red slopes rise and blue ones fall. The deeper the colour, the more the slope matters.",
            slopes,
            book.key,
        )
        self.caption.update()

    def _widths(self, slope_width: int) -> tuple[list[int], list[int]]:
        """Per column, what its cells need, and what it needs with its heading."""
        cells, plain = self._table, self.fontMetrics().horizontalAdvance
        small = QFontMetrics(smaller(self.font())).horizontalAdvance
        least, full = [], []
        for at in range(len(cells.headings)):
            heading = small(cells.headerData(at, Qt.Orientation.Horizontal)) + 14
            needed = _ARROW if at < _MEASURED_COLUMNS else 90 + slope_width
            is_late_input = at >= _MEASURED_COLUMNS and cells.is_input(at)
            for row in cells.order[: 0 if is_late_input else _MEASURED_ROWS]:
                chip, slope = cells.chip(row, at), cells.slope(row, at)
                width = small(self._chips.words(chip)) + CHIP_PADDING + 7 if chip else 0
                needed = max(needed, width + slope_width * bool(slope), plain(cells.display(row, at)) + 14)
            needed = max(
                needed, min(heading, 48 if cells.is_input(at) else 70 if self._chips.is_tight else 110)
            )
            hidden = self.grid.isColumnHidden(at)
            least.append(0 if hidden else min(needed, _WIDEST + slope_width))
            full.append(0 if hidden else max(least[-1], min(heading, _WIDEST)))
        return least, full

    def _fit(self) -> None:
        if not self.cells.headings:
            return
        cells, book = self._table, self.cells.book
        self.answer.offer(enumerate(subject.name for subject in book.answers), self.answer.value)
        self.answer.setVisible(len(book.answers) > 1 and bool(book.slopes.any()))
        cells.answer = self.answer.value
        in_use = any(r.weight != 1 or r.locked or r.connective == "or" for r in cells.system.rules)
        by_default = in_use or not book.has_rows
        self.more.setChecked(by_default if self._asked_for_more is None else self._asked_for_more)
        for at in range(len(cells.headings)):
            self.grid.setColumnHidden(at, cells.is_extra(at) and not self.more.isChecked())
        room = self.width() - 4 - 14 * (len(book) > 16)
        sample = product(cells.order[:_MEASURED_ROWS], range(min(len(cells.headings), _MEASURED_COLUMNS)))
        figures = [slope.text for place in sample if (slope := cells.slope(*place))]
        measure = QFontMetrics(smaller(self.font())).horizontalAdvance
        # Slopes as figures if there is room, or else as arrows; and last, shorter words.
        forms = [
            (max(map(measure, figures), default=0) + _ARROW // 2, False),
            (_ARROW, False),
            (_ARROW, True),
        ]
        for place, form in enumerate(forms if len(book.inputs) < _MEASURED_COLUMNS else forms[-1:]):
            self._chips.slope_width, self._chips.is_tight = form
            least, full = self._widths(form[0])
            if sum(least if place else full) <= room:
                break
        if sum(full) <= room:
            spare = min((room - sum(full)) // sum(map(bool, full)), 24)
            full = [width + spare for width in full]
        elif sum(least) <= room:  # shorten the headings before scrolling
            part = (room - sum(least)) / (sum(full) - sum(least))
            full = [int(low + part * (high - low)) for low, high in zip(least, full, strict=True)]
        for at, width in enumerate(full):
            if not self.grid.isColumnHidden(at):
                self.grid.setColumnWidth(at, width)
        self._describe()
        self.grid.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
