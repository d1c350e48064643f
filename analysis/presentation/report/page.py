"""report.html: the findings about all reviews as text, and the data from which its script draws the rest."""

from functools import partial
from urllib.parse import urlencode

from topicmood.analysis.findings.history import SURE
from topicmood.analysis.findings.selection import Selection
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.leaders import name_of
from topicmood.analysis.presentation.news import changes_of_mix, newcomers, real_changes
from topicmood.analysis.presentation.overview import labelled_topics, scope, trust
from topicmood.analysis.presentation.report.about import about_section
from topicmood.analysis.presentation.report.answer import answer_section
from topicmood.analysis.presentation.report.script import script_data
from topicmood.analysis.presentation.shell import embedded, render
from topicmood.analysis.presentation.style import THIN
from topicmood.analysis.presentation.wording import UNRELIABLE_MARK, Wording
from topicmood.preprocessing.corpus.periods import UNKNOWN

_LANGUAGE_TAGS = {"chinese": "zh", "thai": "th", "english": "en"}


def report_page(findings: Findings, words: Wording) -> str:
    """The page is sent on, so the findings should be `shareable`."""
    changes, of_mix = real_changes(findings, words), changes_of_mix(findings, words)
    return render(
        "report/page.html",
        data=embedded(script_data(findings, changes + of_mix, words)),
        answer=answer_section(findings, words),
        about=about_section(findings, words),
        changes=changes,
        new=newcomers(findings, words),
        of_mix=of_mix,
        within=findings.within,
        address=_address,
        name=partial(name_of, findings=findings),
        has_points=not findings.points.empty,
        reviews_of=lambda selection: words.count(selection.reviews(findings.voices), "review"),
        scope=scope(findings, words),
        trust=trust(findings, words),
        topics=labelled_topics(findings, words),
        has_sentiment=findings.has_sentiment,
        has_pairs=findings.voices.has_pairs,
        has_emotions=findings.emotions is not None,
        dated=findings.spans_periods,
        undated=(findings.corpus.reviews["period"] == UNKNOWN).sum(),
        by=findings.by,
        words=words,
        language=words.language,
        text_language=_LANGUAGE_TAGS.get(findings.model.language.name, ""),
        mark=UNRELIABLE_MARK,
        sure=SURE,
        thin=THIN,
    )


def _address(selection: Selection) -> str:
    """As selection.js reads it."""
    fields = selection._asdict() | {"until": "" if selection.until == selection.period else selection.until}
    return "#" + urlencode({name: value for name, value in fields.items() if value not in (None, "")})
