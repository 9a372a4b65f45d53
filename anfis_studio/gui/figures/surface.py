"""An output over two inputs, as a rotatable solid and as a heat map, in plain raster drawing."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen

from anfis_studio.analysis.sampling import Surface
from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.data.table import Table
from anfis_studio.gui.figures.figure import (
    LEFT,
    PlotArea,
    Span,
    axes,
    dots,
    ln_ticks,
    padded,
    pen,
    ticks,
    write,
    write_name,
)
from anfis_studio.gui.qt.theme import Theme, tinted

_SHADES = 128
_RAMP = (
    (68, 1, 84),
    (59, 82, 139),
    (33, 145, 140),
    (94, 201, 98),
    (253, 231, 37),
)  # viridis
_SILENT = (150, 150, 150)
_PALE, _PALENESS = 225, 0.68  # the grey that off-data shades are mixed with, and its share


@cache
def _colours(grey: bool) -> np.ndarray:
    """(2 * shades + 1, 3): the ramp, the ramp made pale, and the grey for where no rule fires."""
    stops = np.linspace(0, 1, len(_RAMP))
    ramp = np.array(
        [np.interp(np.linspace(0, 1, _SHADES), stops, channel) for channel in zip(*_RAMP, strict=True)]
    ).T
    if grey:  # the shades must stay clear of the pale ones, and of the white where no rule fires
        ramp = np.linspace(20, 175, _SHADES).repeat(3).reshape(-1, 3)
        return np.vstack([ramp, 190 + 0.3 * ramp, (255, 255, 255)]).astype(np.uint8)
    return np.vstack([ramp, ramp + _PALENESS * (_PALE - ramp), _SILENT]).astype(np.uint8)


@cache
def _paints(grey: bool) -> list[tuple[QBrush, QPen]]:
    colours = [QColor(*map(int, rgb)) for rgb in _colours(grey)]
    return [(QBrush(colour), QPen(colour.darker(118), 1)) for colour in colours]


def _marked(shades: Indices, off_data: Bools, no_rule: Bools) -> Indices:
    return np.where(no_rule, 2 * _SHADES, np.where(off_data, shades + _SHADES, shades))


def _picture(shades: Indices, grey: bool) -> QImage:
    pixels = np.ascontiguousarray(_colours(grey)[shades])
    return QImage(
        pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888
    ).copy()


@dataclass(frozen=True, eq=False)
class _OverTwoInputs:
    surface: Surface
    points: Floats  # (rows, 3) of data to lay on top
    size = (560, 440)
    least_size = (340, 270)

    @property
    def title(self) -> str:
        return "{2} over {0} and {1}".format(*self.surface.names)

    def numbers(self) -> Table:
        return self.surface.numbers()

    def _spans(self) -> list[Span]:
        heights = np.concatenate([self.surface.values.ravel(), self.points[:, 2]])
        return [*((axis[0], axis[-1]) for axis in self.surface.axes), padded(heights.min(), heights.max(), 0)]

    def _shades(self, values: Floats) -> Indices:
        low, high = self._spans()[2]
        return np.clip((values - low) / (high - low) * _SHADES, 0, _SHADES - 1).astype(np.intp)

    def _inside(self) -> Floats:
        (left, right), (front, back), _ = self._spans()
        x, y, _ = self.points.T
        return self.points[(x >= left) & (x <= right) & (y >= front) & (y <= back)]


class HeatMap(_OverTwoInputs):
    """Seen from above. Data points take the colour of their own target, so misfits stand out."""

    def paint_over(self, painter: QPainter, frame: PlotArea) -> None:
        """For a figure that adds marks of its own."""

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        surface, spans, line = self.surface, self._spans(), painter.fontMetrics().height()
        frame = axes(
            painter,
            area.adjusted(0, 4, -84, 0),
            theme,
            (surface.names[0], spans[0]),
            (surface.names[1], spans[1]),
            ln_x=surface.is_log(0),
            ln_y=surface.is_log(1),
        )
        box, shades = frame.area, _marked(self._shades(surface.values), surface.off_data, surface.no_rule)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(
            box, _picture(shades.T[::-1], theme.grey), QRectF(0.5, 0.5, len(shades) - 1, len(shades) - 1)
        )
        points = self._inside()
        for x, y, shade in zip(
            frame.x(points[:, 0]), frame.y(points[:, 1]), self._shades(points[:, 2]), strict=True
        ):
            painter.setPen(pen(tinted("white", 170), 0.8))
            painter.setBrush(_paints(theme.grey)[shade][0])
            painter.drawEllipse(QPointF(x, y), 2.8, 2.8)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        self.paint_over(painter, frame)
        bar = QRectF(box.right() + 14, box.top(), 12, box.height())
        painter.drawImage(bar, _picture(np.arange(_SHADES)[::-1, None], theme.grey))
        for value, text in ticks(*spans[2]):
            down = bar.bottom() - (value - spans[2][0]) / (spans[2][1] - spans[2][0]) * bar.height()
            write(painter, QRectF(bar.right() + 4, down - line / 2, 54, line), text, theme.muted, LEFT)
        write_name(
            painter,
            QRectF(area.right() - line - 2, bar.top(), line, bar.height()),
            surface.names[2],
            theme.text,
            upright=True,
        )


@dataclass(frozen=True, eq=False)
class Solid(_OverTwoInputs):
    """Cells painted from far to near."""

    azimuth: float = -37.5  # degrees, MATLAB's default view
    elevation: float = 30.0

    def _project(self, area: QRectF, unit: Floats) -> Floats:
        """(..., 3) within the unit cube to (across, down, distance)."""
        turn, tilt = math.radians(self.azimuth), math.radians(self.elevation)
        x, y, z = np.moveaxis(unit - 0.5, -1, 0)
        side, depth = x * math.cos(turn) + y * math.sin(turn), y * math.cos(turn) - x * math.sin(turn)
        up = depth * math.sin(tilt) + 0.7 * z * math.cos(tilt)
        tall = math.sqrt(2) * math.sin(tilt) + 0.7 * math.cos(tilt)
        scale = min((area.width() - 170) / math.sqrt(2), (area.height() - 70) / tall)
        return np.stack(
            [area.center().x() + 14 + scale * side, area.center().y() - 20 - scale * up, depth], axis=-1
        )

    def _unit(self, points: Floats) -> Floats:
        low, high = np.array(self._spans()).T
        return (points - low) / (high - low)

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        surface = self.surface
        self._paint_axes(painter, area, theme)
        mesh = np.stack([*np.meshgrid(*surface.axes, indexing="ij"), surface.values], axis=-1)
        places = self._project(area, self._unit(mesh))

        def corners(grid: np.ndarray) -> np.ndarray:
            return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]]).reshape(4, -1)

        shades = _marked(
            self._shades(corners(surface.values).mean(axis=0)),
            corners(surface.off_data).sum(axis=0) >= 2,
            corners(surface.no_rule).sum(axis=0) > 0,
        )
        order = np.argsort(-corners(places[..., 2]).mean(axis=0))
        vertices = [QPointF(x, y) for x, y in places[..., :2].reshape(-1, 2).tolist()]
        cells = corners(np.arange(len(vertices)).reshape(surface.values.shape)).T
        paints = _paints(theme.grey)
        for cell, shade in zip(cells[order].tolist(), shades[order].tolist(), strict=True):
            painter.setBrush(paints[shade][0])
            painter.setPen(paints[shade][1])
            painter.drawConvexPolygon([vertices[corner] for corner in cell])
        across, down, _ = self._project(area, self._unit(self._inside())).T
        dots(painter, across, down, theme.colour(5, 210), 1.9)

    def _paint_axes(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        def at(*unit: float) -> QPointF:
            return QPointF(*self._project(area, np.array(unit))[:2])

        floor = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
        near = max(floor, key=lambda corner: at(*corner, 0).y())
        leftmost = min(floor, key=lambda corner: at(*corner, 0).x())
        far_x, far_y, line = 1 - near[0], 1 - near[1], painter.fontMetrics().height()
        for axis, (low, high) in enumerate(self._spans()):
            # Per axis: the path of a grid line at t over the floor and walls, starting where its label goes.
            paths = (
                lambda t: [(t, near[1], 0), (t, far_y, 0), (t, far_y, 1)],
                lambda t: [(near[0], t, 0), (far_x, t, 0), (far_x, t, 1)],
                lambda t: [(*leftmost, t), (far_x, far_y, t), (1 - leftmost[0], 1 - leftmost[1], t)],
            )[axis]
            start, inner, _ = (at(*point) for point in paths(0.5))
            away = (start - inner) / max(math.hypot((start - inner).x(), (start - inner).y()), 1e-6)
            away = QPointF(-1.1, 0) if axis == 2 else QPointF(1.1 * away.x(), max(away.y(), 0.3))
            marks = ln_ticks(low, high, 3) if self.surface.is_log(axis) else ticks(low, high, 5)
            if axis == 2:  # a number at the foot would lie on the last one of the floor
                marks = [(value, text) for value, text in marks if value > low + 0.04 * (high - low)]
            widest = max(painter.fontMetrics().horizontalAdvance(text) for _, text in marks or [(0, "")])
            out = QPointF(away.x() * (5 + widest / 2), away.y() * 17)
            for value, text in [(low, ""), (high, ""), *marks]:
                path = [at(*point) for point in paths((value - low) / (high - low))]
                painter.setPen(pen(theme.line))
                painter.drawPolyline(path)
                write(painter, _around(path[0] + out, 80, line), text, theme.muted)
            name = self.surface.names[axis]
            if axis == 2:
                place = _around(start + out - QPointF(widest / 2 + line, 0), line, 240)
            else:
                width = min(painter.fontMetrics().horizontalAdvance(name) + 2, area.width() / 3)
                beyond = QPointF(away.x() * (widest + width + 20) / 2, away.y() * (line + 12))
                place = _around(start + out + beyond, width, line)
                place.moveLeft(min(max(place.left(), area.left()), area.right() - width))
            write_name(painter, place, name, theme.text, upright=axis == 2)


def _around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)
