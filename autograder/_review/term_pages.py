"""The term at a glance, with the marks as they stand now."""

from flask import Blueprint

from autograder._gradebook.history import PastMark
from autograder._review.visit import this_visit

pages = Blueprint("term", __name__)


@pages.get("/term")
def term() -> str:
    visit = this_visit()
    session = visit.session
    marks = {
        record.at: PastMark(
            record.mark, days_spent=session.policy.days_spent(record.at)
        )
        for record in session.records
    }
    found = session.ledger.term(marks, session.ledger.gradebooks.columns(()))
    if visit.hide_names:  # the alphabet would give them away
        found.rows.sort(key=lambda row: session.records[row.first].id)
    return visit.page("term_page.html", term=found)
