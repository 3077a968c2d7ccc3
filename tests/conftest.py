"""Fixtures for what lies outside the checkout, and the rule that CI skips nothing."""

import os

import pytest

from benchmarks.data import data_folder, peers_python


@pytest.fixture(scope="session")
def data():
    """The folder of real footage and pictures."""
    if not data_folder().is_dir():
        pytest.skip(f"no real data in {data_folder()}: set SNAKETRACK_DATA (see videos/README.md)")
    return data_folder()


@pytest.fixture(scope="session")
def peers():
    """The Python that has trackeval, trackers, supervision, datumaro and pycocotools."""
    if not peers_python().is_file():
        pytest.skip(f"no {peers_python()}: set SNAKETRACK_PEERS (see benchmarks/README.md)")
    return peers_python()


def pytest_sessionfinish(session):
    """CI installs every server, browser and reader, so there a skipped test means a broken install."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("SNAKETRACK_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nSNAKETRACK_NO_SKIPS is set, and tests were skipped", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
