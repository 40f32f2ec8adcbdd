"""Time the pages of `grade review` while a team marks a large class.

python benchmarks/review.py [--students 2000] [--markers 8] [--seconds 40] [--pause 1]

A few generated submissions are really graded, and their results are stored under many
names. Half the class is marked beforehand, so that the history is not empty.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

import click
import psutil

from autograder._course.discovery import bundled_course, load_assignments
from autograder._course.mistakes import read_mistakes
from autograder._gradebook.journal import Topic
from autograder._limits import Options
from autograder._pipeline.plan import RECORD, Plan, SettingsFiles
from autograder._pipeline.store import Store
from autograder._pipeline.workers import mark_all
from autograder._records import Submission
from autograder._review.session import Session

SETTINGS = """timezone = "UTC"
deadline = 2026-03-02
late.percent_per_day = 10
[rubric.blackjack.design]
points = 5
items.good = { points = 5, comment = "Good." }
items.long = { points = 2, comment = "One function does too much." }
"""
Timings = dict[str, list[float]]


def make_class(folder: Path, students: int, markers: list[str]) -> None:
    (assignment,) = load_assignments(bundled_course(), "blackjack")
    right = assignment.read_solution(assignment.files)
    mistakes, _ = read_mistakes(assignment)
    works = [right, *(right | {m.file: m.source} for m in mistakes[::8][:5])]
    submissions = [Submission("", assignment.name, files) for files in works]
    results = list(mark_all(assignment, submissions, Options(), 1))
    sheet = ["Identifier,Full name,Grade,Last modified (submission)"]
    store = Store(folder / "results")
    with store.locked():
        for n in range(students):
            result, name = results[n % len(results)], f"Generated {n}"
            # Each file differs, so that no student's code is already coloured.
            files = {f: f"{text}# {n}\n" for f, text in result.submission.files.items()}
            work = Submission(f"s{n}", assignment.name, files, name, {"moodle": str(n)})
            store.save(replace(result, submission=work), "")
            sheet.append(f"Participant {n},{name},,2026-03-0{2 + n % 2} 12:00")
        paths = folder / "grading.toml", folder / "sheet.csv"
        for path, text in zip(paths, (SETTINGS, "\n".join(sheet)), strict=True):
            path.write_text(text, encoding="utf-8")
        plan = Plan(str(bundled_course()), settings=str(paths[0]))
        flags = {"gradebook": str(paths[1])}
        store.save_record(
            RECORD, plan.with_flags([assignment.name], flags, SettingsFiles())
        )
    session, edits = Session(store.folder), []
    for record in session.records:
        edits.append(
            session.edit(record, Topic.MARKER, markers[record.at // 2 % len(markers)])
        )
        if record.at % 2:
            note = {"file": "card.py", "line": 1, "text": f"Comment {record.at % 300}"}
            edits.append(session.edit(record, Topic.ITEM, True, "design/good"))
            edits.append(session.edit(record, Topic.LINE, note, "first"))
    session.save(edits, markers[0], "")


def mark(link: str, until: float, pause: float, timings: Timings) -> None:
    """One marker: a save is timed until the page that follows it has arrived."""
    address, chance = urlsplit(link), random.Random(link)
    server, headers = HTTPConnection(address.netloc), {
        "Origin": f"http://{address.netloc}"
    }

    def fetch(path: str, form: dict[str, str] | None = None) -> str:
        kind = {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
        body = urlencode(form) if form else None
        server.request("POST" if form else "GET", path, body, headers | kind)
        answer = server.getresponse()
        page = answer.read().decode()
        if cookie := answer.getheader("Set-Cookie"):
            headers["Cookie"] = cookie.partition(";")[0]
        if answer.status == 303:
            return fetch(answer.getheader("Location", ""))
        if answer.status != 200:
            raise RuntimeError(f"{path} gave {answer.status}")
        return page

    def timed(kind: str, path: str, form: dict[str, str] | None = None) -> str:
        time.sleep(chance.uniform(0, 2 * pause))
        start = time.perf_counter()
        page = fetch(path, form)
        timings[kind].append(1000 * (time.perf_counter() - start))
        return page

    page = fetch(address.path)
    while time.monotonic() < until:
        path = re.findall(
            r'"(/student/[^"]*)"[^>]*data-key="n"|data-key="n" href="(/student/[^"]*)"',
            page,
        )
        if not path:
            return
        url = "".join(path[0]).replace("&amp;", "&")
        page = timed("student", url)
        for form in (
            {"action": "item", "key": "design/long", "on": "yes"},
            {"action": "line", "file": "0", "line": "2", "text": "Name this."},
        ):
            shown = dict(re.findall(r'name="(seen|work)" value="(.*?)"', page))
            page = timed("save", url, shown | form)
        other = chance.choice(
            ["/", "/mistakes", "/history", "/team", "/rubric", "/publish"]
        )
        timed("queue" if other == "/" else "other pages", other)


@click.command()
@click.option("--students", default=2000)
@click.option("--markers", default=8)
@click.option("--seconds", default=40)
@click.option("--pause", default=1.0, help="Mean seconds between a marker's actions.")
def main(students: int, markers: int, seconds: int, pause: float) -> None:
    names = [f"marker{n}" for n in range(markers)]
    timings: Timings = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        make_class(Path(folder), students, names)
        command = [sys.executable, "-m", "autograder", "review", f"{folder}/results"]
        command += ["--port=0", *(f"--marker={name}" for name in names)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                lines = [server.stdout.readline() for _ in range(markers + 1)]
                process = psutil.Process(server.pid)
                start_up, until = (
                    sum(process.cpu_times()[:2]),
                    time.monotonic() + seconds,
                )
                with ThreadPoolExecutor(markers) as pool:
                    links = [line.split()[-1] for line in lines[1:]]
                    list(
                        pool.map(lambda link: mark(link, until, pause, timings), links)
                    )
                busy = sum(process.cpu_times()[:2]) - start_up
                memory = process.memory_info().rss / 2**20
            finally:
                server.kill()
    print(
        "| Request | Count | Median, ms | 95th percentile | Slowest |\n|---|---|---|---|---|"
    )
    for kind, times in sorted(timings.items()):
        high = sorted(times)[int(0.95 * len(times))]
        print(
            f"| {kind} | {len(times)} | {median(times):.0f} | {high:.0f} | {max(times):.0f} |"
        )
    each = 1000 * busy / sum(map(len, timings.values()))
    print(
        f"\nServer CPU: {start_up:.1f} s to start, {each:.0f} ms a request. {memory:.0f} MB."
    )


if __name__ == "__main__":
    main()
