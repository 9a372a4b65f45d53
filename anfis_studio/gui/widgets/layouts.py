"""Rows, columns and forms with the application's spacing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from anfis_studio.gui.widgets.controls import label

SPACING = 6
MARGIN = 10

# Text becomes a label, None is empty space, and a pair gives an item a share of the room that is spare.
Item = QWidget | QLayout | str | None | tuple[QWidget | QLayout, int]


def _filled(layout: QBoxLayout, items: tuple[Item, ...], margin: int) -> QBoxLayout:
    layout.setSpacing(SPACING)
    layout.setContentsMargins(margin, margin, margin, margin)
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(label(item) if isinstance(item, str) else item, stretch)
    return layout


def row(*items: Item, margin: int = 0) -> QBoxLayout:
    """Side by side."""
    return _filled(QHBoxLayout(), items, margin)


def column(*items: Item, margin: int = 0) -> QBoxLayout:
    """One above another."""
    return _filled(QVBoxLayout(), items, margin)


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    """Labels beside their controls."""
    layout = QFormLayout()
    layout.setSpacing(SPACING)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, control in rows:
        layout.addRow(label(text), control)
    return layout


def panel(layout: QLayout, role: str = "") -> QWidget:
    """A layout as a widget."""
    widget = QWidget()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """Content that scrolls when it cannot fit."""
    area = QScrollArea()
    content.setProperty("role", "scrolled")
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def split(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Parts that the user can resize, starting in the given proportions."""
    splitter = QSplitter(orientation)
    splitter.setChildrenCollapsible(False)
    for widget, _ in parts:
        splitter.addWidget(widget)
    splitter.setSizes([1000 * share for _, share in parts])
    return splitter


def clear(layout: QLayout) -> None:
    """Remove and delete a layout's widgets."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
