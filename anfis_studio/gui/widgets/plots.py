"""Figures on screen: charts that zoom and can be clicked, and painted figures."""

import html
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from anfis_studio.gui.figures.charts import ChartFigure, legend, placed, spans
from anfis_studio.gui.figures.figure import Figure, log_ticks, ticks
from anfis_studio.gui.theme import look
from anfis_studio.gui.widgets.controls import explained
from anfis_studio.gui.widgets.layouts import column
from anfis_studio.project.charts import Chart, Series

_REACH = 8  # pixels within which a click picks a point


class FigureHolder(QWidget):
    """A widget with a figure that can be saved. The window finds these, and gives them their menu."""

    figure: Figure | None = None


class FigureView(FigureHolder):
    """Paints a figure over its whole area."""

    def show_figure(self, figure: Figure | None) -> None:
        """Show another figure."""
        self.figure = figure
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.figure is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setClipRect(event.rect())
                self.figure.paint(painter, QRectF(self.rect()), look.theme)


class _Axis(pg.AxisItem):
    """An axis with the same few round ticks as on paper."""

    logarithmic = False

    def _ticks(self, low: float, high: float, size: float) -> list[tuple[float, str]]:
        most = max(int(size / (75 if self.orientation == "bottom" else 44)), 4)
        return log_ticks(max(low, -300), min(high, 300), most) if self.logarithmic else ticks(low, high, most)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        self._labels = dict(self._ticks(low, high, size))
        return [(1.0, list(self._labels))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._labels.get(value, "") for value in values]


class Plot(pg.PlotWidget):
    """A pyqtgraph plot in the application's colours."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, axisItems={side: _Axis(side) for side in ("left", "bottom")})
        self._dressed: object = None
        self.setStyleSheet("border: none")
        self.hideButtons()
        self.getViewBox().disableAutoRange()
        self.showGrid(x=True, y=True, alpha=0.13)
        self.getPlotItem().layout.setContentsMargins(0, 6, 12, 2)

    def sizeHint(self) -> QSize:
        return QSize(200, 140)

    def dress(self, x_label: str, y_label: str, *, log_y: bool = False) -> None:
        """Name the axes, and take on the current theme."""
        if self._dressed == (dressed := (x_label, y_label, log_y, look.theme)):
            return
        self._dressed = dressed
        self.setBackground(look.theme.base)
        for side, text in (("bottom", x_label), ("left", y_label)):
            axis = self.getAxis(side)
            axis.logarithmic = log_y and side == "left"
            axis.enableAutoSIPrefix(False)
            axis.setPen(look.theme.muted)
            axis.setTextPen(look.theme.muted)
            axis.setLabel(html.escape(text if len(text) <= 32 else text[:31] + "…"))

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Where data values lie in the widget."""
        box = self.getViewBox()
        (left, right), (bottom, top) = box.viewRange()
        area = box.sceneBoundingRect()
        across = area.left() + (x - left) / (right - left) * area.width()
        return across, area.bottom() - (y - bottom) / (top - bottom) * area.height()


class Legend(QWidget):
    """The names of a chart's series, above the plot rather than over its data."""

    def __init__(self) -> None:
        super().__init__()
        self._series: tuple[Series, ...] = ()
        self.setFixedHeight(0)

    def show_series(self, series: tuple[Series, ...]) -> None:
        """Name these series."""
        if [(s.name, s.colour) for s in series] != [(s.name, s.colour) for s in self._series]:
            self._series = series
            self.setFixedHeight((self.fontMetrics().height() + 2) * any(s.name for s in series))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            height = legend(painter, QRectF(self.rect()).adjusted(24, 0, 0, 0), look.theme, self._series, 3)
        self.setFixedHeight(int(height))


@cache
def _stamp(diameter: int) -> tuple[Any, Any, Any]:
    """The pixels of one round mark, as offsets down and across, and how much of each it covers, out of 16."""
    down, across = np.indices((diameter, diameter)).reshape(2, -1)
    middle = (diameter - 1) / 2
    cover = np.clip(middle + 1 - np.hypot(down - middle, across - middle), 0, 1)
    return down, across, (16 * cover).astype(np.uint16)


@cache
def _shades(rgba: int) -> list[int]:
    """The colour of a pixel by its cover, as see-through marks pile up on it."""
    opacity = 1 - (1 - (rgba >> 24) / 255) ** (np.arange(256) / 16)
    return [int(255 * each) << 24 | rgba & 0xFFFFFF for each in opacity]


class _Dots(pg.GraphicsObject):
    """Many like marks, stamped into one image: several times quicker than having Qt draw each."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._plot, self._colour, self._diameter = plot, QColor(), 4
        self._x = self._y = np.empty(0)

    def set_marks(self, x: Any, y: Any, colour: QColor, diameter: int) -> None:
        self._x, self._y, self._colour, self._diameter = x, y, colour, diameter
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *ignored: Any) -> None:
        scale = self._plot.devicePixelRatioF()
        size = round(self._diameter * scale)
        x, y = (np.round(scale * pixels - size / 2) for pixels in self._plot.pixels(self._x, self._y))
        inside = (x > 0) & (x < scale * self._plot.width()) & (y > -size) & (y < scale * self._plot.height())
        if not inside.any():
            return
        x, y = x[inside].astype(np.intp), y[inside].astype(np.intp)
        down, across, cover = _stamp(size)
        canvas = np.zeros((np.ptp(y) + size, np.ptp(x) + size), dtype=np.uint16)
        places = ((y - y.min())[:, None] + down) * canvas.shape[1] + (x - x.min())[:, None] + across
        np.add.at(canvas.ravel(), places.ravel(), np.tile(cover, len(x)))
        pixels = np.minimum(canvas, 255).astype(np.uint8)
        picture = QImage(
            pixels.data, pixels.shape[1], len(pixels), pixels.shape[1], QImage.Format.Format_Indexed8
        )
        picture.setColorTable(_shades(self._colour.rgba()))
        picture.setDevicePixelRatio(scale)
        painter.resetTransform()
        painter.drawImage(QPointF(x.min() / scale, y.min() / scale), picture)


class _ChartPlot(Plot):
    clicked = Signal(QPointF)
    reset = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        still = (event.position() - getattr(self, "_pressed", QPointF())).manhattanLength() < 3
        if still and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset.emit()


class ChartView(FigureHolder):
    """Shows a chart. The wheel zooms, a drag pans, and a double click shows it all again."""

    picked = Signal(str, int)  # the name of a series, and a position in it

    def __init__(self, tip: str = "") -> None:
        super().__init__()
        self.chart = Chart("", "", "")
        self.plot, self._legend = _ChartPlot(), Legend()
        self._items: list[Any] = []
        self._zoomed = False
        explained(
            self, f"{tip} The wheel zooms and a double click resets. Right-click to save the figure.".strip()
        )
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.clicked.connect(self._pick)
        self.plot.reset.connect(self._show_all)
        self.plot.getViewBox().sigRangeChangedManually.connect(self._on_zoom)
        layout = column(self._legend, (self.plot, 1))
        layout.setSpacing(0)
        self.setLayout(layout)
        self.setMinimumSize(120, 110)

    def _on_zoom(self) -> None:
        self._zoomed = True

    def _show_all(self) -> None:
        self._zoomed = False
        x_span, y_span = spans(self.chart)
        if self.plot.viewRange() != [list(x_span), list(y_span)]:
            self.plot.setRange(xRange=x_span, yRange=y_span, padding=0)

    def show_chart(self, chart: Chart) -> None:
        """Show another chart, reusing the items where it has the same kinds of series."""
        old, self.chart = self.chart, chart
        self.figure = ChartFigure(chart) if chart.series else None
        if [s.style for s in old.series] != [s.style for s in chart.series]:
            self.plot.clear()
            self._items = [
                _Dots(self.plot) if s.style in ("points", "marker") else pg.PlotCurveItem()
                for s in chart.series
            ]
            for item in self._items:
                self.plot.addItem(item, ignoreBounds=True)
        for item, series in zip(self._items, chart.series, strict=True):
            self._draw(item, series)
        self.plot.dress(chart.x_label, chart.y_label, log_y=chart.log_y)
        self._legend.show_series(chart.series)
        if not self._zoomed or (old.title, old.x_label, old.y_label) != (
            chart.title,
            chart.x_label,
            chart.y_label,
        ):
            self._show_all()

    def _draw(self, item: Any, series: Series) -> None:
        (x, y), theme = placed(self.chart, series), look.theme
        if series.style == "bars":
            half = (x[1] - x[0]) / 2
            edges, outline = np.append(x - half, x[-1] + half), theme.colour(series.colour)
            item.setData(
                edges, y, stepMode="center", fillLevel=0, brush=theme.colour(series.colour, 100), pen=outline
            )
        elif isinstance(item, _Dots):
            big = series.style == "marker"
            item.set_marks(x, y, theme.colour(series.colour, 250 if big else 180), 9 if big else 4)
        else:
            style = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
            # Qt strokes a long, thick line very slowly.
            width = 2 if series.colour >= 0 and len(x) <= 200 else 1
            stroke = pg.mkPen(theme.colour(series.colour), width=width, style=style)
            item.setData(x, y, pen=stroke, antialias=True, connect="finite")

    def _pick(self, at: QPointF) -> None:
        nearest, found = float(_REACH), None
        for series in self.chart.series:
            if series.style in ("points", "marker") and len(series.x):
                across, down = self.plot.pixels(*placed(self.chart, series))
                distances = np.nan_to_num(np.hypot(across - at.x(), down - at.y()), nan=np.inf)
                if distances.min() <= nearest:
                    nearest, position = distances.min(), int(distances.argmin())
                    found = series.name, position if series.drawn is None else int(series.drawn[position])
        if found is not None:
            self.picked.emit(*found)
