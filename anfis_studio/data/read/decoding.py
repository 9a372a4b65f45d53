"""Bytes to text, for tables and .fis files alike."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO

from anfis_studio.core.errors import AnfisError

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1254", "gb18030", "cp932", "cp949"),
)


def decode(raw: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, with every line end as ``\\n``, and the encoding used (detected unless given)."""
    with text_stream(io.BytesIO(raw), encoding) as stream:
        return stream.read(), stream.encoding


@contextmanager
def text_stream(file: BinaryIO, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Like ``decode``, for text too long to hold at once."""
    encoding = encoding or _detect(file)
    file.seek(0)
    try:
        stream = io.TextIOWrapper(file, encoding)
    except LookupError:
        raise AnfisError(f"There is no text encoding '{encoding}'. Try utf-8 or cp1252.") from None
    try:
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        yield stream
    except UnicodeError:
        raise AnfisError(
            f"The file is binary, or not {encoding} text. Name its encoding, or save it as UTF-8."
        ) from None


def _is_telling(raw: bytes) -> bool:
    return not raw.isascii() or 0 in raw


def _detect(file: BinaryIO) -> str:
    file.seek(0)
    if not any(map(_is_telling, iter(lambda: file.read(100_000), b""))):
        return "utf-8"
    import chardet

    file.seek(0)
    telling = filter(_is_telling, file)  # lines of plain digits would drown the evidence
    found = chardet.detect(b"".join(islice(telling, 200)), include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"
