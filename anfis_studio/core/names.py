"""Names that any file format can hold, and matching a table's columns to names made that way."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from anfis_studio.core.errors import AnfisError

_LONGEST = 54  # leaves room for a checksum within MATLAB's 63 characters

# Words of the rule languages, which other tools misread when they are used as names.
RULE_WORDS = frozenset(
    ("if", "is", "and", "or", "then", "with", "not", "any", "very", "extremely", "seldom", "somewhat")
)


def shortened(names: Sequence[str]) -> dict[str, str]:
    """For reading: long names keep only the part before any bracket, where that still tells them apart."""
    stems = [re.split(r"\s*[(\[（]", name)[0] for name in names]
    counts = Counter(stems)
    return {
        name: stem if len(name) > 20 and stem and counts[stem] == 1 else name
        for name, stem in zip(names, stems, strict=True)
    }


def _plain(name: str, reserved: Collection[str]) -> str:
    letters = [c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)]
    spelled = "".join(f"u{ord(c):04x}" if c.isalnum() and not c.isascii() else c for c in letters)
    if not re.fullmatch(r"[A-Za-z]\w*", spelled, re.ASCII):
        signed = re.sub(r"(?<![A-Za-z0-9])-(?=[\d.])", "m", spelled)  # keeps "about -2" apart from "about 2"
        spelled = re.sub(r"[^A-Za-z0-9]+", "_", signed).strip("_")
    if not spelled[:1].isalpha() or spelled.lower() in reserved:
        spelled = f"x_{spelled}".rstrip("_")
    return spelled


def _with_checksum(name: str, reserved: Collection[str]) -> str:
    return f"{_plain(name, reserved)[:_LONGEST]}_{zlib.crc32(name.encode(errors='replace')):08x}"


def safe_names(names: Sequence[str], reserved: Collection[str] = RULE_WORDS) -> list[str]:
    """Distinct ASCII identifiers, one per name, none of them a (lower-case) ``reserved`` word.

    Names that would collide get a checksum of the original, so the result does not depend on their order.
    """
    plain = [_plain(name, reserved) for name in names]
    uses = Counter(plain)
    return distinct(
        safe
        if len(safe) <= _LONGEST + 9 and (safe == name or uses[safe] == 1)
        else _with_checksum(name, reserved)
        for name, safe in zip(names, plain, strict=True)
    )


def distinct(names: Iterable[str], joint: str = "_") -> list[str]:
    """The names, with a number after each repeat."""
    wanted = list(names)
    taken, numbers, result = set(wanted), dict[str, int](), []
    for name in wanted:
        unique = name
        if name in numbers:
            while unique in taken:
                numbers[name] += 1
                unique = f"{name}{joint}{numbers[name]}"
        numbers.setdefault(name, 1)
        taken.add(unique)
        result.append(unique)
    return result


def _as_seen(name: str) -> str:
    """A name without the differences that the eye misses: spacing, and how its characters are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def find_name(wanted: str, available: Sequence[str]) -> int | None:
    """Where ``wanted`` is among the names: as it is, else as the safe form or another case of just one."""
    if wanted in available:
        return available.index(wanted)
    found = [
        index
        for index, name in enumerate(available)
        if _as_seen(wanted) in (_plain(name, RULE_WORDS), _with_checksum(name, RULE_WORDS), _as_seen(name))
    ]
    if not found:
        found = [
            index
            for index, name in enumerate(available)
            if _as_seen(name).casefold() == _as_seen(wanted).casefold()
        ]
    if len(found) > 1:
        rivals = " and ".join(f"'{available[index]}'" for index in found)
        raise AnfisError(f"'{wanted}' could be {rivals}. Rename one of those columns.")
    return found[0] if found else None


def as_spelled(typed: str, available: Sequence[str]) -> str:
    """The name that ``find_name`` takes ``typed`` for; or else ``typed``, for the caller to refuse."""
    at = find_name(typed, available)
    return typed if at is None else available[at]


def find_names(wanted: Sequence[str], available: Sequence[str]) -> list[int | None]:
    """``find_name`` for each, but no name takes a column that another spells exactly, as T would t."""
    places = {name: at for at, name in reversed(list(enumerate(available)))}
    claimed = set(wanted)
    free = [at for at, name in enumerate(available) if name not in claimed]

    def among_the_free(name: str) -> int | None:
        at = find_name(name, [available[at] for at in free])
        return None if at is None else free[at]

    return [places[name] if name in places else among_the_free(name) for name in wanted]


def match_names(wanted: Sequence[str], available: Sequence[str]) -> list[int]:
    """The position in ``available`` of each wanted name."""
    found = find_names(wanted, available)
    absent = [f"'{name}'" for name, index in zip(wanted, found, strict=True) if index is None]
    if absent:
        raise AnfisError(
            f"The table has no column {', '.join(absent)}. Its columns are: {', '.join(available)}."
        )
    if len(set(found)) < len(found):
        raise AnfisError(
            "Two inputs match the same column, so columns cannot be matched by name. Rename one."
        )
    return [index for index in found if index is not None]


def unused_name(stem: str, taken: Collection[str]) -> str:
    """``stem`` with the first number that makes it new."""
    return next(f"{stem}{number}" for number in range(1, len(taken) + 2) if f"{stem}{number}" not in taken)


def checked_name(name: str, taken: Collection[str]) -> str:
    """A typed name, trimmed, provided that it is neither empty nor in use."""
    name = " ".join(name.split())
    if not name:
        raise AnfisError("A name cannot be empty.")
    if name in taken:
        raise AnfisError(f"The name '{name}' is already in use.")
    return name
