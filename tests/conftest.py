import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from support import needs
from support.databases import OPENERS

# One of scikit-learn's estimator checks skips unless this is set before SciPy is imported.
os.environ.setdefault("SCIPY_ARRAY_API", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent

# Programs that the tests start import `support` too.
_PATHS = [os.environ.get("PYTHONPATH"), str(ROOT / "tests")]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, _PATHS))


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables and of Weka's and C5.0's answers on them."""
    folder = Path(os.environ.get("GAINWOOD_SHARED", ROOT.parent / "shared"))
    if not (folder / "data" / "index.json").exists():
        needs.absent(f"the reference tables are not in {folder}; set GAINWOOD_SHARED")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def open_database():
    """A function that gives a database by name, started on first use and stopped at the end."""
    with ExitStack() as running:
        yield cache(lambda name: running.enter_context(OPENERS[name]()))


@pytest.fixture(params=OPENERS)
def database(request, open_database):
    return open_database(request.param)
