"""Several variants side by side, and the page on which a student finds theirs."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._export.handout import handout_files
from autograder._export.web.site import require_replaceable, write_site
from autograder._feedback.render import TEMPLATES
from autograder._files import Files, write_file
from autograder._variants.dealer import Dealer
from autograder._variants.finder import ASKED_FOR

_HERE = Path(__file__).parent


def handouts(dealer: Dealer, copies: Mapping[int, Assignment]) -> Files:
    """One variant's hand-out, or else a folder for each and a page that leads to them."""
    first, *others = copies.values()
    if not others:
        return handout_files(first)
    return {"index.html": finder_page(dealer, is_site=False)} | {
        f"{dealer.variants[number].folder}/{name}": content
        for number, copy in copies.items()
        for name, content in handout_files(copy).items()
    }


def write_sites(
    dealer: Dealer,
    copies: Mapping[int, Assignment],
    out: Path,
    cdn: str | None,
    *,
    is_self_contained: bool,
) -> None:
    """The same for the site."""
    require_replaceable(out)
    for number, copy in copies.items():
        folder = out / dealer.variants[number].folder if len(copies) > 1 else out
        write_site(copy, folder, cdn, is_self_contained=is_self_contained)
    if len(copies) > 1:
        write_file(out / ".nojekyll", "")  # or GitHub Pages would leave files out
        write_file(out / "index.html", finder_page(dealer, is_site=True))


def finder_page(dealer: Dealer, *, is_site: bool) -> str:
    """It links to folders beside it, which hold either sites or ordinary hand-outs."""
    template = TEMPLATES.from_string((_HERE / "finder.html").read_text("utf-8"))
    return template.render(
        title=dealer.assignment.title,
        asked_for=ASKED_FOR[dealer.finder.by],
        is_site=is_site,
        variants={
            "finder": asdict(dealer.finder),
            "folders": {each.number: each.folder for each in dealer.in_use},
        },
        script=(_HERE / "finder.js").read_text("utf-8"),
    )
