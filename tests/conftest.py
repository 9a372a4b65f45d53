import gc
import os
import sys
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # there, Qt finds no fonts off screen, and draws every letter as a wide box
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already use every core
os.environ.setdefault("OMP_NUM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the imports make is here to stay, and the garbage collector need never walk it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(autouse=True)
def folds_in_this_process(monkeypatch):
    """Or the machine's load would decide whether cross-validation starts processes."""
    monkeypatch.setattr("anfis_studio.project.crossvalidation._WORTH_PROCESSES", float("inf"))


@pytest.fixture
def short_polish(monkeypatch):
    """A search is still polished, but with a dozen descents and not hundreds."""
    monkeypatch.setattr("anfis_studio.learn.methods.polish._MOST_DESCENTS", 12)


@pytest.fixture(scope="session")
def shared():
    """Other people's data, kept beside the checkout. Tests that need it skip without it."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside the checkout")
    return SHARED
