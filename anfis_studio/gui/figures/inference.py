"""MATLAB's rule viewer: each rule firing for one row of inputs, and the output they add up to."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from anfis_studio.analysis.plots.charts import outline
from anfis_studio.analysis.plots.footprints import around, band
from anfis_studio.analysis.trace import Trace, without_round_off
from anfis_studio.core.arrays import Floats
from anfis_studio.core.names import shortened
from anfis_studio.core.text import digits_within, number
from anfis_studio.data.table import Table
from anfis_studio.fis.edits.terms import extent
from anfis_studio.fis.engine.consequents import MamdaniOutput
from anfis_studio.fis.engine.inference import Layers
from anfis_studio.fis.engine.intervals import IntervalMamdani
from anfis_studio.fis.hedges import hedged
from anfis_studio.fis.slots import Slot, slots
from anfis_studio.fis.system import Condition, Variable
from anfis_studio.fis.words.wording import words_in
from anfis_studio.gui.figures.figure import LEFT, RIGHT, PlotArea, pen, write
from anfis_studio.gui.qt.theme import Theme, tinted

_MOST_RULES, _MOST_TERMS = 50, 30
_GUTTER, _STRENGTH, _CELL_WIDTH, _HEAD, _ROW = 34, 66, 76, 104, 50


@dataclass(frozen=True)
class InferenceFigure:
    """A column per variable. The top row has the inputs' terms and the aggregates; a row per rule follows."""

    trace: Trace
    lit: int | None = None
    title = "Rule inference"

    @cached_property
    def rules(self) -> list[int]:
        """The rules shown, from the top."""
        return self.trace.strongest(_MOST_RULES, in_order_up_to=8)

    @cached_property
    def _ends(self) -> list[Layers]:
        """The layers; for a type-2 system, the upper and then the lower."""
        return [layers for layers in (self.trace.layers, self.trace.layers.lower) if layers]

    @cached_property
    def _held(self) -> Floats:
        return np.asarray(self.trace.system.engine.held(np.array([self.trace.inputs]))[0])

    @cached_property
    def _spans(self) -> list[tuple[float, float]]:
        return [extent(variable) for variable in self.trace.system.inputs + self.trace.system.outputs]

    @cached_property
    def _short(self) -> dict[str, str]:
        return shortened([feature.quantity for feature in self.trace.features])

    def _alphas(self, full: int) -> list[int]:
        """An opacity for each of the ends."""
        return [full // 2, full][-len(self._ends) :]

    def _implied(self, output: int) -> Floats | None:
        """(rules, ends, points), for a Mamdani output."""
        upper = self.trace.system.engine.consequents[output]
        if not isinstance(upper, MamdaniOutput):
            return None
        votes = self.trace.system.engine.votes
        stages = zip(
            [upper, upper.lower] if isinstance(upper, IntervalMamdani) else [upper], self._ends, strict=True
        )
        return np.stack(
            [stage.implied(votes(output, layers.strengths[0])) for stage, layers in stages], axis=1
        )

    @property
    def least_size(self) -> tuple[int, int]:
        """The room it needs to be legible."""
        system = self.trace.system
        columns = len(system.inputs) + len(system.outputs)
        return _GUTTER + _STRENGTH + columns * _CELL_WIDTH, _HEAD + _ROW * len(self.rules) + 4

    @property
    def size(self) -> tuple[int, int]:
        return max(self.least_size[0] * 5 // 4, 680), self.least_size[1]

    def numbers(self) -> Table:
        return self.trace.numbers()

    def frames(self, area: QRectF, top: float, height: float) -> list[PlotArea]:
        """One row's plots, inputs first."""
        return [self._frame(area, top, height, at) for at in range(len(self._spans))]

    def _frame(self, area: QRectF, top: float, height: float, at: int) -> PlotArea:
        width = (area.width() - _GUTTER - _STRENGTH) / len(self._spans)
        left = area.left() + _GUTTER + at * width + _STRENGTH * (at >= len(self.trace.inputs))
        return PlotArea(QRectF(left, top, width - 8, height), self._spans[at])

    def rule_at(self, y: float) -> int | None:
        """The rule drawn at that height."""
        position = int((y - _HEAD) // _ROW)
        return self.rules[position] if 0 <= position < len(self.rules) else None

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        visible = painter.clipBoundingRect() if painter.hasClipping() else area
        self._paint_head(painter, area, theme, visible)
        implied = [self._implied(output) for output in range(len(self.trace.system.outputs))]
        columns = {
            at: slot
            for at, (frame, slot) in enumerate(
                zip(self.frames(area, visible.top(), 1), slots(self.trace.system), strict=True)
            )
            if frame.area.intersects(visible)
        }
        for position, index in enumerate(self.rules):
            strip = QRectF(area.left(), area.top() + _HEAD + position * _ROW, area.width(), _ROW)
            if strip.intersects(visible):
                if index == self.lit:
                    painter.fillRect(strip, tinted(theme.selection, 170))
                self._paint_rule(
                    painter,
                    strip,
                    theme,
                    index,
                    [sets if sets is None else sets[index] for sets in implied],
                    columns,
                )

    def _paint_head(self, painter: QPainter, area: QRectF, theme: Theme, visible: QRectF) -> None:
        trace, system, line = self.trace, self.trace.system, painter.fontMetrics().height()
        frames = self.frames(area, area.top() + 2 * line + 6, _HEAD - 2 * line - 16)
        values = [
            *map(without_round_off, (*trace.inputs, *trace.layers.outputs[0]), system.inputs + system.outputs)
        ]
        for position, (frame, variable) in enumerate(
            zip(frames, system.inputs + system.outputs, strict=True)
        ):
            output, box = position - len(system.inputs), frame.area
            if box.right() < visible.left() or box.left() > visible.right():
                continue
            feature, silent = trace.features[position], output >= 0 and trace.no_rule[output]
            write(
                painter,
                QRectF(box.left(), area.top() + 2, box.width(), line),
                self._short[feature.quantity],
                theme.text,
            )
            text = (
                "no rule fired" if silent else feature.text(values[position], digits_within(*variable.range))
            )
            write(
                painter,
                QRectF(box.left(), area.top() + line + 2, box.width(), line),
                text,
                theme.error if silent else theme.accent,
            )
            painter.fillRect(box, tinted(theme.line, 60))
            if output < 0:
                said = (c for rule in self.rules for at, c in system.rules[rule].clauses if at == position)
                drawn = range(len(variable.mfs))
                used = drawn if len(drawn) <= _MOST_TERMS else {term for each in said for term in each.terms}
                for index, term in enumerate(variable.mfs):
                    if index in used:
                        points = (
                            around(*band(term, frame.x_span, 61))
                            if term.lower
                            else outline(term, frame.x_span, 61)
                        )
                        if term.lower:
                            frame.fill(painter, *points, theme.colour(index, 60))
                        frame.line(painter, *points, pen(theme.colour(index)))
            elif trace.layers.aggregates is not None:
                sets = np.array([layers.aggregates for layers in self._ends])[:, 0, :, output]
                grid = np.linspace(*frame.x_span, sets.shape[1])
                for heights, alpha in zip(sets / max(sets.max(), 1), self._alphas(130), strict=True):
                    frame.fill(painter, grid, heights, tinted(theme.accent, alpha))
            elif trace.layers.rule_outputs is not None:
                for index in self.rules:
                    self._spike(painter, frame, theme, index, output)
            for end in (output >= 0 and trace.layers.bounds) or ():
                frame.upright(painter, end[0, output], pen(theme.muted))
            frame.upright(painter, values[position], pen(theme.error if silent else theme.text, 2))
        left = frames[len(system.inputs)].area.left() - _STRENGTH
        write(
            painter, QRectF(left - 4, area.top() + _HEAD - line - 8, _STRENGTH, line), "firing", theme.muted
        )
        write(
            painter,
            QRectF(area.left(), area.top() + _HEAD - line - 8, _GUTTER - 5, line),
            "rule",
            theme.muted,
            RIGHT,
        )

    def _spike(self, painter: QPainter, frame: PlotArea, theme: Theme, rule: int, output: int) -> None:
        layers = self.trace.layers
        assert layers.rule_outputs is not None
        box, height = frame.area, layers.normalised[0, rule] * frame.area.height()
        across = min(max(float(frame.x(layers.rule_outputs[0, rule, output])), box.left()), box.right())
        painter.fillRect(QRectF(across - 2, box.bottom() - height, 4, height), tinted(theme.accent, 200))

    def _paint_rule(
        self,
        painter: QPainter,
        band: QRectF,
        theme: Theme,
        index: int,
        implied: list[np.ndarray | None],
        columns: dict[int, Slot],  # those in sight
    ) -> None:
        trace, system, line = self.trace, self.trace.system, painter.fontMetrics().height()
        rule, frame_at = (
            system.rules[index],
            partial(self._frame, band, band.top() + line + 2, _ROW - line - 6),
        )
        write(
            painter,
            QRectF(band.left(), band.top() + line, _GUTTER - 5, _ROW - line),
            str(index + 1),
            theme.muted,
            RIGHT,
        )
        for position, slot in columns.items():
            frame, variable, used = frame_at(position), slot.variable(system), slot.conditions(rule)
            output, caption = (
                position - len(system.inputs),
                QRectF(frame.area.left(), band.top() + 1, frame.area.width(), line),
            )
            painter.fillRect(frame.area, tinted(theme.line, 60 if used else 22))
            if not used:
                continue
            if output >= 0 and trace.layers.rule_outputs is not None:
                write(
                    painter,
                    caption,
                    trace.features[position].text(trace.layers.rule_outputs[0, index, output]),
                    theme.muted,
                    LEFT,
                )
                self._spike(painter, frame, theme, index, output)
                continue
            text = used[0].text(variable)
            if output < 0 and rule.premise:
                text = words_in(rule.premise, position, variable)
            if output < 0 and rule.connective == "or" and position > min(dict(rule.clauses)):
                text = f"or {text}"
            write(painter, caption, text, theme.muted, LEFT)
            for each in used:
                self._paint_term(
                    painter, frame, theme, variable, each, position, implied[output] if output >= 0 else None
                )
        strengths = [layers.strengths[0, index] for layers in self._ends]
        gauge = QRectF(
            frame_at(len(system.inputs)).area.left() - _STRENGTH, band.bottom() - 11, _STRENGTH - 8, 6
        )
        write(
            painter,
            QRectF(gauge.left() - 8, gauge.top() - line - 2, gauge.width() + 16, line),
            "–".join(number(round(each, 2) if len(strengths) > 1 else each, 2) for each in strengths[::-1]),
            theme.text if strengths[0] else theme.muted,
        )
        painter.fillRect(gauge, tinted(theme.line, 140))
        for strength, alpha in zip(strengths, self._alphas(255), strict=True):
            painter.fillRect(
                gauge.adjusted(0, 0, (strength - 1) * gauge.width(), 0), tinted(theme.accent, alpha)
            )

    def _paint_term(
        self,
        painter: QPainter,
        frame: PlotArea,
        theme: Theme,
        variable: Variable,
        used: Condition,
        position: int,
        implied: np.ndarray | None,
    ) -> None:
        term, curve = used.term, used.membership(variable)
        x, *ends = band(curve, frame.x_span, 61)
        # A conclusion's hedges act on the strength, not on the term.
        words, order = (
            used.words if implied is None else used.words[: used.negated],
            -1 if used.inverts else 1,
        )
        ends = [hedged(words, heights) for heights in ends[::order]]
        shown = ends[::-1][: len(self._ends)]
        if implied is None:
            at = self._held[position : position + 1]
            truths = [curve.value(at), curve.lower_value(at)]
            truths = [hedged(words, truth) for truth in truths[::order]]
            for heights, truth, alpha in zip(shown, truths, self._alphas(120), strict=False):
                frame.fill(painter, x, np.minimum(heights, truth), theme.colour(term, alpha))
            frame.upright(painter, self.trace.inputs[position], pen(theme.text))
        else:
            for heights, alpha in zip(implied, self._alphas(150), strict=True):
                frame.fill(
                    painter, np.linspace(*frame.x_span, len(heights)), heights, theme.colour(term, alpha)
                )
        for heights in shown:
            frame.line(painter, x, heights, pen(theme.colour(term)))
