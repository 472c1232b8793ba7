"""Whatever this machine is set to, tests and nbval's kernels replay, and keep no progress."""

import os
from importlib.util import find_spec

import pytest
from hypothesis import settings

for name in [name for name in os.environ if name.startswith("TOOLLAB_")]:
    if not name.startswith("TOOLLAB_TEST_"):
        del os.environ[name]
os.environ |= {"TOOLLAB_PROVIDER": "recorded", "TOOLLAB_PROGRESS": "off"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def is_whole_suite(config):
    return config.args_source is pytest.Config.ArgsSource.TESTPATHS


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """The whole suite uses every core, unless -n or -s is given. Named tests run in one process."""
    is_told_how = config.option.numprocesses is not None or config.option.capture == "no"
    if is_whole_suite(config) and not is_told_how and not hasattr(config, "workerinput"):
        config.option.numprocesses = "auto"
    return (yield)


def pytest_collection_modifyitems(config, items):
    if is_whole_suite(config) and "maintainer" not in config.option.markexpr:
        left_out = [item for item in items if item.get_closest_marker("maintainer")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if not item.get_closest_marker("maintainer")]
    if not find_spec("pydantic_monty"):
        for item in (item for item in items if "19_code_as_a_tool" in item.nodeid):
            item.add_marker(pytest.mark.skip("pydantic-monty has no build for Windows on Arm"))


@pytest.fixture
def unset(monkeypatch, tmp_path):
    """An empty folder, with no settings, keys or proxies around it."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("TOOLLAB_") or name.upper().endswith(("_API_KEY", "_PROXY")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", os.environ["PATH"])  # commands change these two, so restore them
    monkeypatch.setenv("JUPYTER_PATH", "")
    return tmp_path
