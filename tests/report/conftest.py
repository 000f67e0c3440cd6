import pytest

from tests.support.libreoffice import Office


@pytest.fixture(scope="module")
def office():
    with Office() as office:
        yield office
