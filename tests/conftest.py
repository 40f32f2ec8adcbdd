"""nbgrader runs alembic from PATH, and the tests' environment may not be activated."""

import os
import sysconfig

os.environ["PATH"] = os.pathsep.join(
    [sysconfig.get_path("scripts"), *os.get_exec_path()]
)

collect_ignore = ["release"]  # its checks are data for tests/programs/test_release.py
