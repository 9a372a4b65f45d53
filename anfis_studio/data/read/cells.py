"""What a single cell holds: nothing, a number in some spelling, a date or a word."""

import math
import re
import unicodedata
from typing import Literal

from anfis_studio.data.dates import is_date
from anfis_studio.data.units import RATIO, UNIT, UNIT_WORD

Cell = str | float  # Text comes trimmed; a float is a number that a workbook or a parser vouches for.
Row = tuple[int, list[Cell]]  # with its line in the file, counted from 1
CellKind = Literal["missing", "number", "date", "word"]

_GAPS = ("", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none")
MISSING_WORDS = frozenset(
    [*_GAPS, *map(str.upper, _GAPS), *map(str.title, _GAPS), "NaN", "-nan", "NaT", "\\N"]
)
COMMENT_MARKS = ("#", "%", "//", "@", "!", "```")
# What a calculation leaves in place of a number: infinity, or a spreadsheet's error in any language.
_FAILURE = re.compile(r"[-+]?(?:Inf|inf|Infinity)|#[^\s\da-z]{3,}0?[!?]|#(?:N/D|NV|N/B|Н/Д|YOK)")

_UNIT_CELL = re.compile(rf"{UNIT}|[(\[].*[)\]]|{RATIO}|(?i:units?)|{UNIT_WORD}")
_CURRENCY = r"R?\$|[€£¥₹₺₩]"
_NUMBERS = {
    mark: re.compile(
        rf"(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>[-(]?)(?=[{mark}]?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}|\d*)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?:(?:[eE]|[dD](?=[-+]))(?P<exponent>[-+]?\d+))?"
        rf" ?(?P<after>{_CURRENCY}|{UNIT})?(?P<end>[-)]?)"
    )
    for mark, group in (".,", ",.")
}
_PLAIN = re.compile(r"-?[0-9]+(?:([.,])([0-9]+))?")  # Most cells are, and need no closer look.
_SIGNS = {"", "+", "-", "()"}


def spelled_number(text: str, mark: str) -> tuple[float, str] | None:
    """The value of a number with that decimal mark, and the unit or currency beside it; else None."""
    if plain := _PLAIN.fullmatch(text):
        if plain[1] in (None, mark):
            return float(text.replace(",", ".")), ""
        if len(plain[2]) != 3:  # The other mark can only part thousands.
            return None
    if not text.isascii():
        if re.search(r"[\d.,][⁰¹²³⁴-⁹]", text):  # A power or a footnote would become one more digit.
            return None
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    found = _NUMBERS[mark].fullmatch(text)
    if not found or (sign := found["sign"] + found["late_sign"] + found["end"]) not in _SIGNS:
        return None
    whole = found["whole"] if found["whole"].isdigit() else re.sub(r"\D", "", found["whole"])
    value = float(f"0{whole}.{found['fraction'] or 0}e{found['exponent'] or 0}")
    return -value if sign in ("-", "()") else value, (found["before"] or "") + (found["after"] or "")


def kind_of(cell: Cell) -> CellKind:
    """What a cell looks like, under either decimal mark."""
    if not isinstance(cell, str):
        return "missing" if math.isnan(cell) else "number"
    if cell in MISSING_WORDS:
        return "missing"
    if _PLAIN.fullmatch(cell):
        return "number"
    if is_date(cell):
        return "date"
    if spelled_number(cell, ".") or spelled_number(cell, ","):
        return "number"
    return "missing" if _FAILURE.fullmatch(cell) else "word"


def is_value(cell: Cell) -> bool:
    """Whether a cell is a number or a date."""
    return kind_of(cell) in ("number", "date")


def is_unit(cell: Cell) -> bool:
    """Whether a cell looks like a unit of measurement."""
    return isinstance(cell, str) and _UNIT_CELL.fullmatch(cell) is not None


def is_comment(cell: Cell) -> bool:
    """Whether a row that starts with this cell looks like a comment, unlike ``#DIV/0!`` or ``#N/A``."""
    return (
        isinstance(cell, str)
        and cell.startswith(COMMENT_MARKS)
        and not re.fullmatch(r"#[A-Z#/]+", cell)
        and not _FAILURE.fullmatch(cell)
    )


def extent(cells: list[Cell]) -> int:
    """The length of a row without the empty cells at its end."""
    end = len(cells)
    while end and cells[end - 1] == "":
        end -= 1
    return end
