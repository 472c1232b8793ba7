from pathlib import Path

import pytest

from .loading import USUAL_FILE


def pytest_addoption(parser):
    parser.addoption("--assistant", type=Path, default=USUAL_FILE, help="the file to test")


@pytest.fixture(scope="session")
def assistant(request):
    file = request.config.getoption("--assistant")
    if not file.is_file():
        pytest.exit(f"There is no file {file}. Name yours, as in --assistant=my/assistant.py", 4)
    return file
