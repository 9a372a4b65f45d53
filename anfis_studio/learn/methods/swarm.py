from typing import Any

SEARCHES: dict[str, Any] = {}


def train(*a: Any, **k: Any) -> None: ...
