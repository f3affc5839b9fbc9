import pytest

from tests.support.wine import open_wine


@pytest.fixture(scope="session")
def wine():
    with open_wine() as wine:
        yield wine


@pytest.fixture
def folder(tmp_path):
    """With spaces, brackets, and letters that no one code page has."""
    path = tmp_path / "Chess Games (José 王) #1"
    path.mkdir()
    return path
