#!/usr/bin/env bash
# Run this checkout on Windows' own CPython, under Wine. It needs Wine and micromamba.
set -euo pipefail

usage() {
  echo "Usage: tools/wine.sh WORK_FOLDER [setup] [pytest] [pack] [demo]" >&2
  exit 2
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Python under Wine needs pipes, not files, as its standard streams.
win() { true | wine "$@" 2>&1 | cat; }

grade() { win "$work/instructor/Scripts/grade.exe" "$@"; }

step_setup() {
  if [ ! -e "$work/ready" ]; then
    command -v micromamba >/dev/null || fail "install micromamba first."
    rm -rf "$work"/{python,instructor,student}
    micromamba create --yes --quiet --prefix "$work/python" \
      --platform win-64 --override-channels --channel conda-forge python=3.11
    win winecfg -v win10
    # Two environments, so that a hand-out cannot lean on what only grade installs.
    for who in instructor student; do
      win "$work/python/python.exe" -m venv "Z:$work/$who"
    done
    touch "$work/ready"
  fi
  # Windows' pip reads pyproject.toml, so platform markers mean what they do there.
  win "$work/instructor/Scripts/python.exe" -m pip install --quiet "Z:$checkout"
}

# Go into a new hand-out, with its requirements installed.
open_handout() {
  grade handout "$1" --out "$1 hand-out"
  cd "$1 hand-out"
  win "$work/student/Scripts/python.exe" -m pip install --quiet -r requirements.txt
}

finish_work() { cp "$checkout/tests/correct/$1/helper_files/"*.py .; }

expect_pytest() {
  local status=0
  win "$work/student/Scripts/pytest.exe" | tee ../pytest.txt || status=$?
  [ "$status" = "$1" ] || fail "pytest ended with $status, not $1."
  # A crash ends with 1 too.
  grep -q "$2" ../pytest.txt || fail "pytest did not say: $2"
}

step_pytest() {
  for name in twenty_one blackjack; do (
    open_handout $name
    expect_pytest 1 "not written yet"
    finish_work $name
    expect_pytest 0 "All your checks pass"
  ); done
}

step_pack() {
  for name in twenty_one blackjack; do (
    open_handout $name
    finish_work $name
    win "$work/student/Scripts/python.exe" pack.py
    mkdir -p "../$name/class"
    cp $name.zip "../$name/class/ada.zip"
    cd "../$name"
    grade class
    expect_marks results <<<"{\"$name/ada\": [\"graded\", \"100\"]}"
  ); done
}

step_demo() {
  grade demo
  expect_marks demo/results <"$checkout/tests/release/demo_marks.json"
}

# Compare a results folder with the JSON on standard input.
expect_marks() {
  python3 -c '
import csv, json, sys

wanted = json.load(sys.stdin)
with open(sys.argv[1], encoding="utf-8-sig", newline="") as file:
    got = {
        row["assignment"] + "/" + row["student"]: [row["status"], row["score"]]
        for row in csv.DictReader(file)
    }
for who in sorted(got | wanted):
    if got.get(who) != wanted.get(who):
        print(who, "got", got.get(who), "instead of", wanted.get(who))
sys.exit(got != wanted)
' "$1/grades.csv" || fail "the marks in $PWD/$1 are wrong."
}

[[ $# -ge 1 && $1 != -* ]] || usage
checkout=$(realpath "$(dirname "$0")/..")
work=$(realpath -m "$1")
shift
[ $# -ge 1 ] || set -- setup pytest pack demo
for step; do declare -F "step_$step" >/dev/null || usage; done

command -v wine >/dev/null || fail "install Wine first: apt-get install wine wine64"
[[ $work/ != "$checkout"/* ]] || fail "choose a work folder outside the checkout."
# Steps delete folders in there, so it must be ours.
if [ ! -e "$work/made-by-wine.sh" ] && [ -n "$(ls -A "$work" 2>/dev/null)" ]; then
  fail "$work is in use, and not by this script."
fi
[[ $1 = setup || -e $work/ready ]] || fail "run the setup step first."
mkdir -p "$work"
touch "$work/made-by-wine.sh"

export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
export WINEPATH="Z:$work/python;Z:$work/python/Library/bin" # conda keeps DLLs there
unset "${!PYTHON@}" # such as PYTHONPATH and PYTHONUTF8, which a Windows user lacks

for step; do
  echo "== $step"
  rm -rf "$work/runs/$step"
  mkdir -p "$work/runs/$step"
  cd "$work/runs/$step"
  "step_$step"
  echo "== $step passed"
done
