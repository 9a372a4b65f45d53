"""The system as Jang's five-layer network, with each node's value."""

from dataclasses import dataclass, replace
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from anfis_studio.analysis.plots.charts import GUIDE
from anfis_studio.analysis.trace import Trace
from anfis_studio.core.text import number
from anfis_studio.data.table import Table
from anfis_studio.fis.system import Condition
from anfis_studio.gui.figures.figure import LEFT, RIGHT, pen, write
from anfis_studio.gui.qt.theme import Theme, tinted

_MOST_RULES = 16
_HEAD, _PITCH, _NODE = 44, 25, 21
_IN_SIGHT = 440
_LONGEST_WIRE, _STUB = 2500, 12  # longer wires cannot be followed, and thousands take long to draw
_GAPS = (0.17, 0.43, 0.08, 0.08, 0.24, 0)  # of what the nodes leave
_WIDTHS = (0.15, 0.16, 0.115, 0.085, 0.115, 0.15)  # of the page; the rest is for the wires


@dataclass(frozen=True)
class _Node:
    name: str
    value: str
    level: float  # 0 to 1, how strongly it is tinted
    sources: tuple[int, ...] = ()  # nodes of the layer before
    colour: int | None = None
    rule: int | None = None


@dataclass(frozen=True)
class NetworkFigure:
    """Inputs, memberships, strengths, normalised strengths, rule outputs and the outputs."""

    trace: Trace
    lit: int | None = None
    page: range | None = None  # of the inputs, if not all are drawn
    title = "The five layers"

    @cached_property
    def rules(self) -> list[int]:
        """The rules shown, from the top."""
        return sorted(self.trace.strongest(_MOST_RULES, _MOST_RULES))

    @property
    def _inputs(self) -> range:
        return self.page or range(len(self.trace.inputs))

    @property
    def least_size(self) -> tuple[int, int]:
        """The room it needs to be legible."""
        return 700, _HEAD + _PITCH * max(map(len, self._layers)) + 6

    @property
    def size(self) -> tuple[int, int]:
        return 900, max(self.least_size[1], 360)

    def numbers(self) -> Table:
        return self.trace.numbers()

    @cached_property
    def _layers(self) -> list[list[_Node]]:
        system, layers, rules = self.trace.system, self.trace.layers, self.rules
        inputs = self._inputs
        used = {
            r: [
                (i, replace(c, negated=False) if c.negated else c)
                for i, c in system.rules[r].clauses
                if i in inputs
            ]
            for r in rules
        }
        named = {pair for pairs in used.values() for pair in pairs}
        idle = set(inputs) - {i for i, _ in named}
        terms: list[tuple[int, Condition | None]] = [*named, *((i, None) for i in idle)]
        terms.sort(key=lambda pair: (pair[0], list(pair[1].terms) if pair[1] else []))
        place = {pair: position for position, pair in enumerate(terms)}
        strengths, shares = layers.strengths[0], layers.normalised[0]
        memberships = [self.trace.truth(i, c) if c else 0 for i, c in terms]
        outputs = [
            "no rule" if silent else number(v)
            for v, silent in zip(layers.outputs[0], self.trace.no_rule, strict=True)
        ]
        return [
            [_Node(system.inputs[i].name, number(self.trace.inputs[i]), 0.5) for i in inputs],
            [
                _Node(c.text(system.inputs[i]), f"{m:.3f}", m, (i - inputs.start,), c.term)
                if c
                else _Node("(in no condition)", "", 0, (i - inputs.start,), GUIDE)
                for (i, c), m in zip(terms, memberships, strict=True)
            ],
            [
                _Node(
                    f"{r + 1}", _small(strengths[r]), strengths[r], tuple(place[p] for p in used[r]), rule=r
                )
                for r in rules
            ],
            [
                _Node("", f"{shares[r]:.3f}", shares[r], (position,), rule=r)
                for position, r in enumerate(rules)
            ],
            [
                _Node("", self._conclusion(r), shares[r], (position,), rule=r)
                for position, r in enumerate(rules)
            ],
            [
                _Node(name, value, 0.5, tuple(range(len(rules))))
                for name, value in zip(system.output_names, outputs, strict=True)
            ],
        ]

    def _conclusion(self, rule: int) -> str:
        system, weighted = self.trace.system, self.trace.layers.weighted
        if weighted is not None:
            return ", ".join(
                number(value, 4 if len(system.outputs) == 1 else 2) for value in weighted[0, rule]
            )
        return ", ".join(each.text(system.outputs[at]) for at, each in system.rules[rule].conclusions.items())

    def _headings(self) -> list[tuple[str, str]]:
        system, inputs, count = self.trace.system, self._inputs, len(self.trace.inputs)
        last = (
            (("4 Weighted", "w̄ · f"), ("5 Output", "Σ"))
            if system.stage.has_lines
            else (("4 Implied", system.implication), ("5 Output", system.defuzzification))
        )
        return [
            ("Inputs", "x" if len(inputs) == count else f"{inputs.start + 1} to {inputs.stop} of {count:,}"),
            ("1 Membership", "μ"),
            ("2 Strength", f"w ({system.and_method})"),
            ("3 Normalised", "w̄ = w / Σw"),
            *last,
        ]

    def _lay_out(self, layers: list[list[_Node]], area: QRectF) -> list[list[QRectF]]:
        spare, left, boxes = (1 - sum(_WIDTHS)) * area.width() - 8, area.left() + 4, []
        for nodes, share, gap in zip(layers, _WIDTHS, _GAPS, strict=True):
            # A long layer runs on below; the others stay where they are in sight without scrolling.
            room = min(area.height() - _HEAD - 4, max(_IN_SIGHT, _PITCH * len(nodes)))
            width, pitch = share * area.width(), min(room / len(nodes), 90)
            top = area.top() + _HEAD + (room - pitch * len(nodes)) / 2 + (pitch - _NODE) / 2
            boxes.append(
                [QRectF(left, top + position * pitch, width, _NODE) for position in range(len(nodes))]
            )
            left += width + gap * spare
        tops: list[list[float]] = [[] for _ in boxes[0]]
        for node, place in zip(layers[1], boxes[1], strict=True):
            tops[node.sources[0]].append(place.top())
        for box, own in zip(boxes[0], tops, strict=True):  # each input sits beside its own terms
            box.moveTop((own[0] + own[-1]) / 2)
        return boxes

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        layers, line = self._layers, painter.fontMetrics().height()
        boxes = self._lay_out(layers, area)
        visible = (painter.clipBoundingRect() if painter.hasClipping() else area).adjusted(0, -2, 0, 2)
        for (box, *_), heading in zip(boxes, self._headings(), strict=True):
            for row, (text, colour) in enumerate(zip(heading, (theme.text, theme.muted), strict=True)):
                write(
                    painter,
                    QRectF(box.left() - 14, area.top() + 3 + row * line, box.width() + 28, line),
                    text,
                    colour,
                )
        for depth in range(1, len(layers)):
            boldness = min(1, max(20 / sum(len(node.sources) or 1 for node in layers[depth]), 0.25))
            for node, box in zip(layers[depth], boxes[depth], strict=True):
                for source in node.sources:
                    origin, start = layers[depth - 1][source], boxes[depth - 1][source]
                    is_stub = start.top() - box.top() > _LONGEST_WIRE
                    if not visible.intersects(
                        start.adjusted(0, 0, _STUB, 0) if is_stub else start.united(box)
                    ):
                        continue
                    level = boldness * (origin.level if node.rule is None and depth > 1 else node.level)
                    lit = self.lit is not None and self.lit in (node.rule, origin.rule)
                    painter.setPen(
                        pen(
                            theme.text if lit else tinted(theme.accent, int(45 + 200 * level)),
                            1 + level / 2 * (level > 0.5),
                        )
                    )
                    tail, head = (
                        QPointF(start.right(), start.center().y()),
                        QPointF(box.left(), box.center().y()),
                    )
                    painter.drawLine(tail, tail + QPointF(_STUB, -_STUB / 2) if is_stub else head)
        for nodes, places in zip(layers, boxes, strict=True):
            for node, box in zip(nodes, places, strict=True):
                if visible.intersects(box):
                    _paint_node(painter, box, node, theme)


def _small(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 or value == 0 else f"{value:.0e}"


def _paint_node(painter: QPainter, box: QRectF, node: _Node, theme: Theme) -> None:
    colour = theme.accent if node.colour is None else theme.colour(node.colour).name()
    for fill in (QColor(theme.base), tinted(colour, int(12 + 90 * node.level))):
        painter.setPen(pen(tinted(colour, 170)))
        painter.setBrush(fill)
        painter.drawRoundedRect(box, 5, 5)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    inner = box.adjusted(5, 0, -5, 0)
    write(painter, inner, node.value, theme.text, RIGHT)
    taken = painter.fontMetrics().horizontalAdvance(node.value) + 3
    write(
        painter,
        inner.adjusted(0, 0, -taken, 0),
        node.name,
        theme.muted if node.rule is not None else theme.text,
        LEFT,
    )
