import subprocess
import sys

# With no standard streams, as after a double-click on Windows.
SCRIPT = """
import sys
from pathlib import Path

from anfis_studio.cli.main import main
from anfis_studio.gui.shell import app
from tests.gui.driver import isolate

prepare, loaded = app.prepare, []

def prepare_apart(application):
    isolate(Path(sys.argv[1]))
    app.data_folder = lambda: Path(sys.argv[1])
    prepare(application)
    app.QTimer(application, interval=50, timeout=lambda: loaded and application.quit()).start()

app.prepare, app.import_module = prepare_apart, loaded.append
sys.stdout = sys.stderr = None
sys.exit(main([]))
"""


def test_the_window_starts_and_then_loads_scipy(tmp_path, pytestconfig):
    script = f"import sys; sys.path.append({str(pytestconfig.rootpath)!r})\n{SCRIPT}"
    subprocess.run([sys.executable, "-P", "-c", script, tmp_path], check=True, timeout=60)
