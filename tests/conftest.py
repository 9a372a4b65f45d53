import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """Other people's data, kept beside the checkout. Tests that need it skip without it."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside the checkout")
    return SHARED
