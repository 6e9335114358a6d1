import signal

import pytest
import smile_bench as sb
from smile_bench import _methods


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """Runs each test offline in an empty folder, with no method left from another test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SMILE_OFFLINE", "1")
    monkeypatch.setenv("SMILE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("SMILE_STATE_DIR", str(tmp_path / ".state"))
    monkeypatch.setattr(_methods, "_registries", [{}])


@pytest.fixture(autouse=True)
def with_ctrl_c():
    """Gives Ctrl-C back to Python. A background job ignores it, and a test's JVM exits on it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def stream():
    return sb.read("rbf(rows=600, features=4, classes=3)")
