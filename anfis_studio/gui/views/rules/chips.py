"""Drawing rules: sentences with their terms in colour, and a table's chips and slopes."""

import html
import re

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QLinearGradient, QPainter, QTextDocument

from anfis_studio.analysis.rules.phrases import Clause
from anfis_studio.analysis.rules.reading import Outcome, Reading
from anfis_studio.analysis.rules.table import Slope
from anfis_studio.gui.figures.figure import pen, write
from anfis_studio.gui.qt.theme import look, tinted

MOST_CONDITIONS, _LONGEST_LINE = 12, 400  # of a rule on screen; a copy has all of it
_CHIP, CHIP_PADDING = 75, 10  # the opacity of a term's colour behind text; pixels
_SHORT = {"medium": "med", "very ": "v. ", "about ": "≈"}


def smaller(font: QFont) -> QFont:
    """The type of chips and slopes."""
    small = QFont(font)
    small.setPointSizeF(0.9 * font.pointSizeF())
    return small


def abbreviated(words: str) -> str:
    """A chip's text for a table that would not fit otherwise."""
    return re.sub(r"\bmedium\b|\bvery |^about (?=-?\d)| #\d+$", lambda found: _SHORT.get(found[0], ""), words)


def _whole(text: str) -> str:
    return html.escape(text).replace(" ", "&nbsp;") if len(text) < 30 else html.escape(text)


def _marked(words: str, term: int | None) -> str:
    if term is None:
        return _whole(words)
    colour = look.theme.colour(term, _CHIP).name(QColor.NameFormat.HexArgb)
    return f'<span style="background-color:{colour}">&nbsp;{_whole(words)}&nbsp;</span>'


def _part(part: str | Clause | Outcome) -> str:
    if isinstance(part, str):
        return html.escape(part)
    if isinstance(part, Outcome):
        words = f"<b>{_marked(part.words, part.term)}</b>{html.escape(part.remark).replace(' %', '&nbsp;%')}"
    else:
        words = _marked(part.words, None if part.negated else part.named_term)
    return f"{html.escape(part.subject)} is {words}"


def _small_print(text: str) -> str:
    text = text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"
    terms = re.split(r" (?=[-+] )", text)  # an equation breaks before a sign
    line = " ".join(_whole(re.sub(r"(?:(?<=\s)|^)-(?=[\d\s])", "−", term)) for term in terms)
    return f'<div style="color:{look.theme.muted}; margin-top:2px">{line}</div>'


def rule_text(reading: Reading, font: QFont, width: float, details: list[str]) -> QTextDocument:
    """The sentence, laid out over smaller lines. Every name is escaped."""
    document = QTextDocument()
    document.setDefaultFont(smaller(font))
    document.setDocumentMargin(6)
    sentence = "".join(map(_part, reading.parts(MOST_CONDITIONS)))
    lead = f'<div style="color:{look.theme.text}; font-size:{font.pointSizeF()}pt">{sentence}</div>'
    document.setHtml(lead + "".join(_small_print(line) for line in details if line))
    document.setTextWidth(width)
    return document


def paint_chip(painter: QPainter, area: QRectF, text: str, terms: range, *, hollow: bool = False) -> None:
    """A term in its colour, or a run in the colours of its terms. NOT is hollow."""
    width = QFontMetrics(painter.font()).horizontalAdvance(text) + CHIP_PADDING
    area = QRectF(area.left(), area.top(), min(width, area.width()), area.height())
    fill = QLinearGradient(area.topLeft(), area.topRight())
    for place, term in enumerate(terms):
        fill.setColorAt((place + 0.5) / len(terms), look.theme.colour(term, _CHIP))
    painter.setPen(pen(look.theme.colour(terms[0])) if hollow else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else fill)
    painter.drawRoundedRect(area, area.height() / 2, area.height() / 2)
    write(painter, area.adjusted(2, 0, -2, 0), text, look.theme.text)


def paint_slope(painter: QPainter, area: QRectF, slope: Slope, *, figure: bool) -> None:
    """A cell whose depth of colour is the slope's effect. Its sign is also an arrow, or a figure."""
    painter.fillRect(area, QColor(look.theme.base))  # a selected row must not change the colour
    painter.fillRect(area, tinted(slope.colour, round(255 * slope.depth)))
    text = slope.text if figure else "▲" if slope.effect > 0 else "▼"
    write(painter, area, text, look.theme.text if slope.matters else look.theme.muted)
