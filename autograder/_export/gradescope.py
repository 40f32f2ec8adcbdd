"""The zip from which Gradescope builds an assignment's autograder."""

import json
from dataclasses import asdict
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._course.dealing import Deal
from autograder._export.gradescope_results import unmarked
from autograder._export.handout import requirements
from autograder._files import Files, read_folder
from autograder._limits import Options

_BEYOND_A_HANDOUT = """chardet>=7.8,<8
gradescope-utils>=0.5
msgspec>=0.19
python-dateutil>=2.9
vermin>=1.8
jinja2>=3.1
landlockpy>=0.2,<0.3
pyseccomp>=0.1.2
"""
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
export DEBIAN_FRONTEND=noninteractive

apt-get update
python=/usr/bin/python3
if ! $python -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    # Ubuntu 22.04 has 3.10, which Gradescope needs, and a release candidate of 3.11.
    apt-get install -y software-properties-common gnupg
    add-apt-repository -y ppa:deadsnakes/ppa
    python=/usr/bin/python3.12
fi
apt-get install -y "${python##*/}-venv" libseccomp2
$python -m venv "$root/venv"
"$root/venv/bin/python" -m pip install -r "$root/source/requirements.txt"
"""
_RUN = """#!/usr/bin/env bash
root=${AUTOGRADER_ROOT:-/autograder}

# Whatever goes wrong below, there is a result, and it says that it is not a mark.
mkdir -p "$root/results"
cp "$root/source/unmarked.json" "$root/results/results.json"

# Student code runs as nobody, who may read nothing here but the installed packages.
export CARDLAB_SANDBOX_UID=${CARDLAB_SANDBOX_UID:-65534}
chmod 711 "$root"
find "$root" -mindepth 1 -maxdepth 1 ! -name venv -exec chmod -fR go= {} +

# Stop short of Gradescope's ten minutes, after which it gives a bare zero.
cd "$root/source" &&
    timeout -k 10 540 "$root/venv/bin/python" -m autograder._export.gradescope_run "$root" ||
    echo "NEEDS REVIEW: the grader ended with status $? (124 means out of time)."
"""


def gradescope_files(assignment: Assignment, options: Options, deal: Deal) -> Files:
    package, name = Path(__file__).parents[1], assignment.name
    engine = read_folder(package, "autograder/")
    return {
        "setup.sh": _SETUP,
        "run_autograder": _RUN,
        "requirements.txt": requirements(assignment) + _BEYOND_A_HANDOUT,
        "options.json": json.dumps(
            asdict(options) | {"student_tests": assignment.student_tests}
        ),
        "variants.json": json.dumps(asdict(deal)),
        "unmarked.json": json.dumps(
            unmarked(["The grader failed, which is our fault."])
        ),
        **read_folder(assignment.folder, f"assignments/{name}/"),
        **read_folder(assignment.solution, f"solutions/{name}/"),
        **{path: data for path, data in engine.items() if "/_bundled/" not in path},
    }
