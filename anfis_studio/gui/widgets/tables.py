"""Tables that draw only the cells in sight, so that a million rows cost no more than ten."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionRange,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import number
from anfis_studio.data.table import Table
from anfis_studio.data.writing import spreadsheet_text
from anfis_studio.gui.figures.figure import CENTRE, LEFT, RIGHT
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.widgets.controls import as_tooltip, explained

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
clipboard = QGuiApplication.clipboard
_ROOT = QModelIndex()
_MOST_COPIED = 200_000  # cells
_MOST_FITTED = 100  # columns; later ones have the default width
_LONGEST_DRAWN = 600  # characters; Qt lays out all of a cell's text before it cuts it short
_UNUSED_ROLES = {int(Role.FontRole), int(Role.DecorationRole), int(Role.SizeHintRole)}  # asked of every cell


@shielded
class Cells(QAbstractTableModel):
    """A model whose subclass gives ``text`` per cell. It can be sorted without touching the data."""

    def __init__(self) -> None:
        super().__init__()
        self.headings: list[str] = []
        self.order: Sequence[int] = ()  # which row of the data each row of the table shows
        self._sorting: tuple[int, bool] | None = None

    def text(self, row: int, column: int) -> str:
        """What a cell says."""
        raise NotImplementedError

    def display(self, row: int, column: int) -> str:
        """The text as it is drawn."""
        return self.text(row, column)

    def sort_key(self, row: int, column: int) -> Any:
        """What a cell sorts by: its number if it is one, and else its text, after all numbers."""
        try:
            return 0, float(self.text(row, column).replace(",", "").rstrip(" %"))
        except ValueError:
            return 1, self.text(row, column)

    def is_numeric(self, column: int) -> bool:
        """Whether a column lines up on the right."""
        return False

    def extra(self, row: int, column: int, role: int) -> Any:
        """Anything else that Qt asks about a cell."""
        return (
            as_tooltip(text)
            if role == Role.ToolTipRole and len(text := self.text(row, column)) > 14
            else None
        )

    def reshape(self, headings: Sequence[str], count: int) -> None:
        """Announce new content. The selection survives unless the shape changed."""
        if list(headings) != self.headings or count != len(self.order):
            self.beginResetModel()
            self._sorting = self._sorting if list(headings) == self.headings else None
            self.headings, self.order = list(headings), self._sorted(count)
            self.endResetModel()
        elif count:
            self.dataChanged.emit(self.index(0, 0), self.index(count - 1, len(headings) - 1))

    def _sorted(self, count: int) -> Sequence[int]:
        if self._sorting is None:
            return range(count)
        column, descending = self._sorting
        return sorted(range(count), key=lambda row: self.sort_key(row, column), reverse=descending)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting = (
            (column, order == Qt.SortOrder.DescendingOrder) if 0 <= column < len(self.headings) else None
        )
        self.order = self._sorted(len(self.order))
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.headings):
            return section + 1 if role == Role.DisplayRole else None
        if role == Role.TextAlignmentRole:
            return RIGHT if self.is_numeric(section) else LEFT
        if role == Role.ToolTipRole:
            return as_tooltip(self.headings[section])
        return self.headings[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in _UNUSED_ROLES:
            return None
        row, column = self.order[index.row()], index.column()
        if role == Role.DisplayRole:
            return self.display(row, column)
        if role == Role.TextAlignmentRole:
            return RIGHT if self.is_numeric(column) else LEFT
        return self.extra(row, column, role)


class TextCells(Cells):
    """Rows of ready text, the first of them the heading."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self._rows: Sequence[Sequence[str]] = ()
        self._labels = labels  # how many leading columns are words

    def show_rows(self, rows: Sequence[Sequence[str]], labels: int | None = None) -> None:
        """Show other rows."""
        self._rows, self._labels = rows[1:], labels or self._labels
        self.reshape(rows[0] if rows else (), len(self._rows))

    def text(self, row: int, column: int) -> str:
        return self._rows[row][column]

    def display(self, row: int, column: int) -> str:
        return self.text(row, column)[:_LONGEST_DRAWN]

    def is_numeric(self, column: int) -> bool:
        return column >= self._labels


class DataCells(Cells):
    """A data table, with stray words and missing cells marked in place."""

    def __init__(self) -> None:
        super().__init__()
        self._table = Table(())
        self.tint: Callable[[int, int], QColor | None] = lambda row, column: None
        self.digits: dict[int, int] = {}  # by column, for computed numbers

    def show_table(self, table: Table) -> None:
        """Show another table."""
        self._table = table
        self.reshape(table.names, len(table))

    def text(self, row: int, column: int) -> str:
        return self._table.columns[column].text(row)

    def display(self, row: int, column: int) -> str:
        text = self.text(row, column)
        computed = (
            len(text) > 14
            and "." in text
            and self.is_numeric(column)
            and row not in self._table.columns[column].strays
        )
        return (
            number(self._table.columns[column].values[row], self.digits.get(column, 8)) if computed else text
        )

    def is_numeric(self, column: int) -> bool:
        return self._table.columns[column].kind == "number"

    def extra(self, row: int, column: int, role: int) -> Any:
        if role != Role.BackgroundRole:
            return super().extra(row, column, role)
        if row in self._table.columns[column].strays:
            return QColor(look.theme.error_base)
        return self.tint(row, column)


@shielded
class _Header(QHeaderView):
    def sizeHint(self) -> QSize:
        """Room for the last of the row numbers, or of many headings. Qt would ask the model about 200."""
        if self.orientation() == Qt.Orientation.Horizontal and self.count() <= _MOST_FITTED:
            return super().sizeHint()
        return self.sectionSizeFromContents(self.count() - 1) if self.count() else QSize(0, 0)


@shielded
class Grid(QTableView):
    """A table view with even rows, that copies its selection as cells for a spreadsheet."""

    hint = ""  # what it says while it has no rows

    def __init__(self, cells: Cells, tip: str, *, sortable: bool = False, numbered: bool = False) -> None:
        super().__init__()
        self.cells = cells
        cells.setParent(self)
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical, self, sectionsClickable=True))
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal, self, sectionsClickable=True))
        self.setModel(cells)
        explained(self, tip)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        if not numbered:
            self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        rows.setVisible(numbered)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 9)
        for header in (rows, columns):
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
        columns.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)

    def fit_columns(self, widest: int = 260, spare: int = 22) -> None:
        """Size each column to its heading and first cells."""
        measure = self.fontMetrics().horizontalAdvance
        for column, heading in enumerate(self.cells.headings[:_MOST_FITTED]):
            texts = [self.cells.display(row, column) for row in self.cells.order[: 12 if column < 20 else 1]]
            self.setColumnWidth(column, min(max(map(measure, [heading, *texts])) + spare, widest))

    def _selected_spans(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [QItemSelectionRange(selection.at(position)) for position in range(selection.count())]

    def selected_rows(self) -> list[int]:
        """The selected rows of the data, in the order shown."""
        spans = (range(span.top(), span.bottom() + 1) for span in self._selected_spans())
        return [self.cells.order[row] for row in sorted({row for span in spans for row in span})]

    def copy(self) -> None:
        """Put the selection on the clipboard, under its headings."""
        spans = self._selected_spans()
        columns = sorted({column for span in spans for column in range(span.left(), span.right() + 1)})
        rows = self.selected_rows()
        if len(rows) * len(columns) > _MOST_COPIED:
            raise AnfisError(f"Nothing was copied: that is more than {_MOST_COPIED:,} cells.")
        lines = [[self.cells.headings[column] for column in columns]]
        lines += [[self.cells.text(row, column) for column in columns] for row in rows]
        clipboard().setText("".join("\t".join(map(_pasteable, line)) + "\n" for line in lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.cells.order:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(look.theme.muted))
                painter.drawText(self.viewport().rect(), CENTRE | Qt.TextFlag.TextWordWrap, self.hint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


def _pasteable(text: str) -> str:
    try:
        float(text)
    except ValueError:
        return spreadsheet_text(" ".join(text.split()))
    return text
