import pytest

from benchmarks.scenes import Walker
from tests.browser import open_page
from tests.pipelines.web.review.staged import Film


@pytest.fixture(scope="module")
def page():
    with open_page() as tab:
        yield tab


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """Person 1 walks behind person 2, and person 3 stands."""
    movers = (
        Walker((0, 0.2, 0.7), (6, 0.75, 0.7), top=(40, 40, 200), trousers=(120, 50, 30)),
        Walker((0, 0.75, 0.76), (6, 0.2, 0.76), top=(200, 200, 60)),
        Walker((0, 0.9, 0.6), (6, 0.9, 0.6), top=(200, 60, 200)),
    )
    return Film(tmp_path_factory.mktemp("film"), *movers)
