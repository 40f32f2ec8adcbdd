"""The environment of the tests, and the option that adds the exhaustive sets."""

import os
import sysconfig
import tempfile

# nbgrader runs alembic from PATH, and the tests' environment may not be activated.
os.environ["PATH"] = os.pathsep.join(
    [sysconfig.get_path("scripts"), *os.get_exec_path()]
)
# Otherwise each of the tests' many processes would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# run.py sets this for its own advice, and the tests expect the advice of `grade`.
os.environ.pop("CARDLAB_COMMAND", None)
# In use, feedback goes without its diagnosis if that raises. A test must fail instead.
os.environ["CARDLAB_STRICT"] = "1"

collect_ignore = ["release"]  # its checks are data for tests/programs/test_release.py


def pytest_configure(config):
    """All workers share one new cache, so that no run depends on an earlier one."""
    if "CARDLAB_CACHE" not in os.environ:
        cache = tempfile.TemporaryDirectory(prefix="test-cache-")
        config.add_cleanup(cache.cleanup)
        os.environ["CARDLAB_CACHE"] = cache.name


def pytest_addoption(parser):
    parser.addoption(
        "--exhaustive",
        action="store_true",
        help="also run the slow tests that try every case of a feature",
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("exhaustive"):
        slow = {item for item in items if item.get_closest_marker("exhaustive")}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]
    # The longest file first and the quick ones last, so that workers end together.
    items.sort(
        key=lambda i: (i.path.name != "test_web.py", i.path.parent.name == "quick")
    )
