"""Charts and confusion matrices, painted for paper."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from pyqtgraph.functions import arrayToQPath
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from anfis_studio.analysis.plots.charts import GUIDE, Chart, Confusion, Series
from anfis_studio.core.arrays import Floats
from anfis_studio.data.table import Table
from anfis_studio.gui.figures.figure import (
    LEFT,
    RIGHT,
    Figure,
    PlotArea,
    Span,
    axes,
    dots,
    padded,
    pen,
    shapes,
    write,
    write_name,
)
from anfis_studio.gui.qt.theme import Theme, tinted

_MOST_ON_PAPER = 20_000  # marks per series; past this a vector file is too heavy to open
_BAND_ALPHA = 55
_THICKEST_BAR = 26
_DASHES = ((), (4, 1.5), (1, 1), (5, 1.5, 1, 1.5), (9, 2), (5, 1, 1, 1, 1, 1), (2, 3))  # in pen widths


Dots = Callable[[QPainter, Floats, Floats, QColor, float], None]


def placed(chart: Chart, series: Series, *, every: bool = False) -> tuple[Floats, Floats]:
    """A series' marks in the axes' own units."""
    x, y = (
        (series.x, series.y)
        if every and not chart.picked_out and len(series.x) <= _MOST_ON_PAPER
        else series.shown()
    )
    return np.log(x) if chart.log_x else x, np.log10(y) if chart.log_y else y


def for_paper(chart: Chart | Confusion) -> Chart | Confusion:
    """The chart without the marks that not even paper shows, which may be millions."""

    def thinned(series: Series) -> Series:
        x, y = series.shown()
        return series if len(series.x) <= _MOST_ON_PAPER else replace(series, x=x, y=y, drawn=None)

    return replace(chart, series=tuple(map(thinned, chart.series))) if isinstance(chart, Chart) else chart


def spans(chart: Chart) -> tuple[Span, Span]:
    """The ranges that hold every mark."""
    marks = [placed(chart, series) for series in chart.series]
    ends = []
    for axis in range(2):
        values = np.concatenate(
            [np.array(chart.y_covers if axis else chart.x_covers), *(mark[axis] for mark in marks)]
        )
        values = values[np.isfinite(values)]
        ends.append((float(values.min()), float(values.max())) if len(values) else (0.0, 1.0))
    if any(series.style == "bars" for series in chart.series):
        return padded(*ends[0]), (0.0, padded(0, ends[1][1])[1])
    return (
        (-0.6, len(chart.x_names) - 0.4) if chart.x_names else padded(*ends[0]),
        (-0.6, len(chart.y_names) - 0.4) if chart.y_names else padded(*ends[1], 0.06),
    )


def _stroke(theme: Theme, series: Series, width: float) -> QPen:
    stroke = pen(theme.colour(series.colour), width, dashed=series.style == "dashed")
    if theme.grey and series.style != "dashed" and series.colour != GUIDE:
        stroke.setDashPattern(_DASHES[series.colour % len(_DASHES)])
    return stroke


def _marks(theme: Theme, series: Series) -> Dots:
    return partial(shapes, kind=series.colour) if theme.grey and series.colour != GUIDE else dots


def legend(
    painter: QPainter, area: QRectF, theme: Theme, series: tuple[Series, ...], most_rows: int = 4
) -> float:
    """Draw the names along the top of ``area``, and return the height they took."""
    metrics, at = painter.fontMetrics(), QPointF(area.topLeft())
    line, named = metrics.height() + 2, [each for each in series if each.name]
    key = 28 if theme.grey else 12  # dashes need the room
    for each in named:
        width = min(metrics.horizontalAdvance(each.name) + 2, area.width() * 0.8)
        if at.x() + width + key + 4 > area.right() and at.x() > area.left():
            if at.y() + line >= area.top() + most_rows * line:
                write(painter, QRectF(at.x(), at.y(), 14, line), "…", theme.muted, LEFT)
                break
            at = QPointF(area.left(), at.y() + line)
        middle, colour = at + QPointF(key / 2, line / 2), theme.colour(each.colour)
        if each.style in ("line", "dashed") or (each.style == "bars" and theme.grey):
            painter.setPen(_stroke(theme, each, 2 - (each.style == "dashed" or each.colour == GUIDE)))
            painter.drawLine(middle - QPointF(key / 2, 0), middle + QPointF(key / 2, 0))
        elif each.style in ("band", "whiskers"):
            painter.fillRect(QRectF(middle.x() - 6, middle.y() - 4, 12, 8), theme.colour(each.colour, 80))
        else:
            _marks(theme, each)(painter, np.array([middle.x()]), np.array([middle.y()]), colour, 3.5)
        write(painter, QRectF(at.x() + key + 4, at.y(), width, line), each.name, theme.muted, LEFT)
        at += QPointF(width + key + 13, 0)
    return at.y() - area.top() + line if named else 0.0


def _paint_bars(painter: QPainter, frame: PlotArea, x: Floats, y: Floats, colour: QColor) -> None:
    width, foot = float(np.diff(frame.x(x[:2]))[0]), float(frame.y(0))
    for across, top in zip(frame.x(x), frame.y(y), strict=True):
        painter.fillRect(QRectF(across - width / 2, top, width * 0.92, foot - top), colour)


def _paint_ranks(painter: QPainter, frame: PlotArea, x: Floats, y: Floats, colour: QColor) -> None:
    height, foot = min(0.7 * float(frame.y(0) - frame.y(1)), _THICKEST_BAR), float(frame.x(0))
    for end, middle in zip(frame.x(x), frame.y(y), strict=True):
        painter.fillRect(QRectF(foot, middle - height / 2, end - foot, height).normalized(), colour)


def paint_series(
    painter: QPainter, frame: PlotArea, theme: Theme, chart: Chart, live_dots: Dots | None = None
) -> None:
    """Every series, on paper or on screen. The screen gives its quicker dots, and gets fewer marks."""
    for series in sorted(chart.series, key=lambda each: each.style not in ("band", "whiskers")):
        (x, y), colour = placed(chart, series, every=live_dots is None), partial(theme.colour, series.colour)
        marks = live_dots or _marks(theme, series)
        match series.style:
            case "bars" if theme.grey:  # overlapping greys would merge, so each is an outline
                edges = np.append(x, 2 * x[-1] - x[-2]) - (x[1] - x[0]) / 2
                frame.line(painter, edges.repeat(2), np.r_[0, y.repeat(2), 0], _stroke(theme, series, 1.5))
            case "bars":
                _paint_bars(painter, frame, x, y, colour(120))
            case "ranks":
                _paint_ranks(painter, frame, x, y, colour(210))
            case "band":
                painter.fillPath(arrayToQPath(frame.x(x), frame.y(y)), colour(_BAND_ALPHA - 25 * theme.grey))
            case "whiskers":
                path = arrayToQPath(frame.x(x), frame.y(y), connect="pairs")
                painter.strokePath(path, pen(colour(110), 1 if len(x) > 60 else 4))
            case "points":
                alpha = 60 if series.colour == GUIDE else 170
                marks(painter, frame.x(x), frame.y(y), colour(alpha), 2)
            case "marker":
                marks(painter, frame.x(x), frame.y(y), colour(250), 4.5)
            case _:
                stroke = _stroke(theme, series, 1 if series.colour == GUIDE else 2)
                if live_dots and (len(x) > 200 or series.colour == GUIDE):
                    stroke.setWidth(0)  # Qt strokes a long line slowly unless it is one pixel wide
                frame.line(painter, x, y, stroke)


@dataclass(frozen=True)
class ChartFigure:
    """A chart on two axes."""

    chart: Chart
    titled: bool = False  # a paper has captions of its own
    with_legend: bool = True

    @property
    def size(self) -> tuple[int, int]:
        return 520, 480 if self.chart.parity and not self.titled else 360

    @property
    def title(self) -> str:
        return self.chart.title

    def numbers(self) -> Table:
        return self.chart.numbers()

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        chart, (x_span, y_span) = self.chart, spans(self.chart)
        if self.titled:
            write(painter, QRectF(area.left(), area.top() + 2, area.width(), 18), chart.title, theme.text)
            area = area.adjusted(0, 20, 0, 0)
        taken = legend(painter, area.adjusted(56, 4, -8, 0), theme, chart.series if self.with_legend else ())
        below = area.adjusted(0, taken + 2, 0, 0)
        frame = axes(
            painter,
            below,
            theme,
            (chart.x_label, x_span),
            (chart.y_label, y_span),
            log_y=chart.log_y,
            x_dates=chart.x_dates,
            names=(chart.x_names, chart.y_names),
            ln_x=chart.log_x,
        )
        paint_series(painter, frame, theme, chart)


@dataclass(frozen=True)
class ConfusionFigure:
    """Counts in shaded cells."""

    matrix: Confusion
    size = (460, 380)

    @property
    def title(self) -> str:
        return self.matrix.title

    def numbers(self) -> Table:
        return self.matrix.numbers()

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        classes, counts, metrics = self.matrix.classes, self.matrix.counts, painter.fontMetrics()
        line = metrics.height()
        names = min(max(map(metrics.horizontalAdvance, classes)) + 8, area.width() / 4)
        box = area.adjusted(line + names + 10, line + 10, -10, -2 * line - 10)
        width, height = box.width() / len(classes), box.height() / len(classes)
        write(painter, QRectF(area.left(), area.top() + 3, area.width(), line), self.title, theme.text)
        write(
            painter, QRectF(box.left(), box.bottom() + line + 6, box.width(), line), "predicted", theme.muted
        )
        write_name(
            painter,
            QRectF(area.left() + 2, box.top(), line, box.height()),
            "actual",
            theme.muted,
            upright=True,
        )
        for (actual, predicted), count in np.ndenumerate(counts):
            cell = QRectF(box.left() + predicted * width, box.top() + actual * height, width - 1, height - 1)
            shade = theme.series[0 if actual == predicted else 5]
            alpha = int(45 + 110 * count / counts[actual].sum()) if count else 0
            painter.fillRect(cell, tinted(shade, alpha) if count else tinted(theme.line, 70))
            if height >= line - 3:
                write(painter, cell, f"{count:,}", theme.text if count else theme.muted)
        for index, name in enumerate(classes if height >= line - 3 else ()):
            write(
                painter,
                QRectF(box.left() - names - 5, box.top() + index * height, names, height),
                name,
                theme.text,
                RIGHT,
            )
            write(
                painter, QRectF(box.left() + index * width, box.bottom() + 3, width, line), name, theme.text
            )


def figure_of(content: Chart | Confusion, *, titled: bool = False) -> Figure:
    """The figure that paints it."""
    return ChartFigure(content, titled) if isinstance(content, Chart) else ConfusionFigure(content)
