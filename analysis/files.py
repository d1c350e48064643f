"""The files that an analysis leaves in its folder, and how each is told from a user's own of that name."""

from topicmood.support.archive import archive_of
from topicmood.support.output import Signature, page_titled, table_starting
from topicmood.support.workbook import is_untouched_workbook

MODEL_FILE, MODEL_FORMAT = "model.zip", "topicmood model"
REVIEWS_FILE, REVIEWS_FORMAT = "analysed-reviews.zip", "topicmood record of reviews"
REPORT_FILE, DIAGNOSTICS_FILE, WORKBOOK_FILE = "report.html", "diagnostics.html", "results.xlsx"
DECIMALS = 6

#: A table may gain columns, but must go on starting with these, or earlier results could not be replaced.
SIGNATURES = {
    "opinions.csv": table_starting("row", "start", "end", "aspect", "opinion", "topic"),
    "topics.csv": table_starting("topic", "name", "opinions", "positive_share", "low", "high"),
    "points.csv": table_starting("point", "topic", "sentiment", "name", "reviews", "opinions"),
    "trends.csv": table_starting("period", "topic", "reviews", "opinions", "positive_share"),
    "changes.csv": table_starting("period", "topic", "direction", "probability", "measure"),
    "mix_changes.csv": table_starting("period", "topic", "measure", "before", "after"),
    "skipped.csv": table_starting("row", "reason"),
    "comparison.csv": table_starting("group", "topic", "reviews", "opinions", "positive_share"),
    "comparison_trends.csv": table_starting("group", "period", "topic", "reviews", "opinions"),
    "emotions.csv": table_starting("row", "emotion", "probability"),
    WORKBOOK_FILE: is_untouched_workbook,
    REPORT_FILE: page_titled(" · topicmood"),
    DIAGNOSTICS_FILE: page_titled("topicmood diagnostics"),
    REVIEWS_FILE: archive_of(REVIEWS_FORMAT),
    MODEL_FILE: archive_of(MODEL_FORMAT),
}
PREDICTION_FILES = {name: SIGNATURES[name] for name in ("opinions.csv", "skipped.csv")}


def analysis_files(by: str | None, emotions: bool = False, diagnostics: bool = False) -> dict[str, Signature]:
    """Those that one analysis writes."""
    written = {DIAGNOSTICS_FILE: diagnostics, "emotions.csv": emotions}
    written |= dict.fromkeys(["comparison.csv", "comparison_trends.csv"], by is not None)
    return {name: signature for name, signature in SIGNATURES.items() if written.get(name, True)}
