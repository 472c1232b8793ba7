import ast
from pathlib import Path

import pytest

import toollab

PACKAGE = Path(toollab.__file__).parent
LAYERS = {
    "tools": 0,
    "models": 0,
    "loop": 1,
    "labs": 2,
    "local": 2,
    "widgets": 3,
    "course": 4,
    "cli": 5,
}


@pytest.mark.parametrize("part", LAYERS)
def test_imports_run_one_way(part):
    """Plain display may reach for the shared HTML, but only inside its method."""
    for path in (PACKAGE / part).rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("toollab."):
                other = node.module.split(".")[1]
                assert other == part or LAYERS.get(other, -1) < LAYERS[part], f"{path}: {other}"
