import pytest
from strict_server import StrictServer


@pytest.fixture
def server():
    with StrictServer() as running:
        yield running
