import pytest

from support.app import running


@pytest.fixture
def client(tmp_path):
    with running(tmp_path / "state") as started:
        yield started


@pytest.fixture(scope="session")
def loans(examples):
    return (examples / "loans.csv").read_bytes()
