"""Run the checks on a submission, judge what comes back, and give it marks."""
