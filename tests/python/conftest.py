import signal

import pytest

import clusterpair
from platform_support import build_mock
from sampler_support import Witness
from support import HAS_GPU


def pytest_itemcollected(item):
    """Gives .ci/sanitize-plugin a keyword for the tests that call `pytest.raises`."""
    if "raises" in item.function.__code__.co_names:
        item.extra_keyword_matches.add("expects_error")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs a GPU")


@pytest.fixture(autouse=True)
def _plain_forces_stay_on_openmm(monkeypatch):
    monkeypatch.delenv("OPENMM_CLUSTERPAIR", raising=False)
    yield
    clusterpair.disable()


@pytest.fixture(autouse=True, scope="session")
def _ctrl_c_raises():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts by ignoring it


@pytest.fixture(scope="session")
def mock(tmp_path_factory):
    return build_mock(tmp_path_factory.mktemp("mock"))


@pytest.fixture
def witness(monkeypatch, capsys):
    clusterpair.enable()
    return Witness(monkeypatch, capsys)
