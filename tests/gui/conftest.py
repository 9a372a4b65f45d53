import sys
import traceback

import pytest

try:
    from PySide6.QtGui import QFont
    from PySide6.QtWidgets import QApplication
except ImportError as error:  # Linux without Qt's system libraries
    _obstacle = str(error)

    class _Unloadable(pytest.Module):
        def collect(self):
            pytest.skip(f"Qt cannot load ({_obstacle}); the README names the packages to install")

    def pytest_pycollect_makemodule(module_path, parent):
        return _Unloadable.from_parent(parent, path=module_path)


@pytest.fixture(scope="session")
def application():
    application = QApplication([])
    if sys.platform == "win32":  # off screen, Qt would take the first font, which may hold only icons
        application.setFont(QFont(["Segoe UI", "Selawik"], 9))  # Selawik stands in under Wine
    return application


@pytest.fixture
def app(application, tmp_path, monkeypatch):
    """A shown window. An error in a slot, or a thread left behind, fails the test."""
    from tests.gui.driver import Driver, isolate

    errors = []
    monkeypatch.setattr(
        sys, "excepthook", lambda *error: errors.append("".join(traceback.format_exception(*error)))
    )
    monkeypatch.setattr(
        "anfis_studio.gui.session.trainer._FIRST_FRAME", 0
    )  # so that short runs are shown too
    isolate(tmp_path, monkeypatch.setattr)
    driver = Driver(tmp_path, monkeypatch.setattr)
    yield driver
    driver.close()
    assert not errors, errors[0]
    running = [frame.f_code.co_filename for frame in sys._current_frames().values()]
    assert not [name for name in running if "anfis_studio" in name]
