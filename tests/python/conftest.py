import signal
from pathlib import Path

import pytest

from support import record_shop


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("filterwarnings", "ignore::heapreel.CaveatWarning")
    # A shell's background jobs ignore Ctrl-C, and so would the tests and their children.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shop(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A trace that leaks through `Shop.carts`."""
    return record_shop(tmp_path_factory.mktemp("shop") / "shop.reel", "-Dcarts=500")


@pytest.fixture(scope="session")
def dump(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A heap dump of the same. `dumped.reel` beside it is the trace of that run, in which it left a gap."""
    folder = tmp_path_factory.mktemp("dump")
    record_shop(folder / "dumped.reel", "-Dcarts=500", f"-Ddump={folder}/shop.hprof")
    return folder / "shop.hprof"
