import pytest

from tests.support.display import display


@pytest.fixture(scope="module")
def screen():
    with display() as screen:
        yield screen
