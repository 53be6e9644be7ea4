import pytest
from mmg_support import trained


@pytest.fixture(scope="session")
def model():
    return trained()
