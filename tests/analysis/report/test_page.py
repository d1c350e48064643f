"""What the page holds and how it words things, with no browser."""

import html
import json
import re
import string
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicmood.analysis.findings.entities import with_decoded
from topicmood.analysis.findings.periods import period_table
from topicmood.analysis.presentation.overview import REAL_COMPLAINTS
from topicmood.analysis.presentation.report.excerpts import excerpts
from topicmood.analysis.presentation.report.ledger import Ledger
from topicmood.analysis.presentation.style import label
from topicmood.analysis.presentation.wording import LANGUAGES, Wording, percent


def test_the_terminal_and_a_notebook_lead_with_the_complaints_in_order(analysis):
    first = analysis.points.nsmallest(5, "rank")
    for shown in (analysis.summary(), html.unescape(analysis._repr_html_())):
        places = [
            re.search(f"{re.escape(name)}.{{1,8}} {count} reviews", shown).start()
            for name, count in zip(first["name"], first["reviews"], strict=True)
        ]
        assert places == sorted(places)
        assert places[-1] < shown.index(analysis.model.names[1])


def test_the_plots_of_points_and_of_shops_over_time_draw_their_tables(analysis, opinions):
    bars, dots = analysis.plot_points().data
    first = analysis.points.nsmallest(len(bars.x), "rank")
    assert list(bars.x) == first["reviews"].tolist()
    assert dots.x == pytest.approx(first["stars_lost"].tolist(), abs=1e-4)

    point = first["point"].iloc[0]
    counts = (
        opinions[opinions["point"] == str(point)]
        .groupby("period")["row"]
        .nunique()
        .drop("unknown", errors="ignore")
    )
    assert [
        reviews for reviews, _ in analysis.plot_point_trend(point).data[0].customdata if reviews
    ] == counts.tolist()

    topic, largest = analysis.ranked_topics.index[0], analysis.groups.value_counts().idxmax()
    own = analysis.comparison_trends.groupby(["topic", "group"]).get_group((topic, largest))
    line = analysis.plot_comparison_trend(topic).data[0]
    assert [figures[3] for figures in line.customdata if figures[3]] == own["opinions"].tolist()


def test_an_empty_period_is_a_gap(analysis):
    line = next(
        trace for trace in analysis.plot_trend().data if trace.type == "scatter" and trace.mode == "markers"
    )
    assert [at for at, share in enumerate(line.y) if share is None] == [4]


def test_only_a_period_that_the_dates_cut_short_is_partial():
    times = pd.Series(pd.to_datetime(["2024-01-02", "2024-03-09"]))
    assert period_table(times, "month")["partial"].to_dict() == {
        "2024-01": False,
        "2024-02": False,
        "2024-03": True,
    }


@pytest.mark.parametrize("budget", [110_000, 10**7])
def test_excerpts_keep_their_budget_and_a_review_of_every_tally(analysis, opinions, budget):
    found = excerpts(Ledger(analysis), budget)
    assert len(json.dumps(found, ensure_ascii=False, separators=(",", ":")).encode()) <= budget
    held = opinions[opinions["row"].isin(found.texts["row"])]
    assert (len(held) == len(opinions)) == (budget == 10**7)
    for fields in (["topic", "sentiment", "period"], ["topic", "sentiment", "group"]):
        assert held.groupby(fields).ngroups == opinions.groupby(fields).ngroups


PIECES = st.lists(
    st.sampled_from(["a", "好 ", "😀", "&hellip;", "&#34;", "&#x1F600;", "& ", "<BR />"]), max_size=4
)


@given(st.lists(st.tuples(PIECES, PIECES, PIECES), min_size=1, max_size=4))
def test_spans_stay_on_their_words_when_entities_are_decoded(pieces):
    parts = pd.DataFrame(
        [list(map("".join, each)) for each in pieces], range(0, 3 * len(pieces), 3), dtype="str"
    )
    starts = parts[0].str.len()
    spans = pd.DataFrame({"row": parts.index, "start": starts, "end": starts + parts[1].str.len()})
    texts, spans = with_decoded(parts[0] + parts[1] + parts[2], spans.reset_index(drop=True))
    meant = [html.unescape(part).replace("<BR />", "\n") for part in parts[1]]
    assert [texts[row][start:end] for row, start, end in spans.to_numpy()] == meant


def test_how_often_a_complaint_is_real_is_the_figure_of_the_docs():
    docs = (Path(__file__).parents[3] / "docs" / "quality.md").read_text("utf-8")
    table = re.search(r"(?m)^\|.*\| complaint precision \|.*\n(?:\|.*\n)+", docs)[0]
    heading, _, *rows = (line.split("|") for line in table.splitlines())
    cells = " ".join(row[heading.index(" complaint precision ")] for row in rows)
    tenths = [round(10 * float(figure)) for figure in re.findall(r"0\.\d+", cells)]
    assert (min(tenths), max(tenths)) == (REAL_COMPLAINTS["low"], REAL_COMPLAINTS["high"])


def test_the_languages_have_the_same_phrases_and_blanks():
    def blanks(language):
        phrases = {key: text for key, text in Wording(language).phrases.items() if isinstance(text, str)}
        return {
            key: {part[1] for part in string.Formatter().parse(text)} - {None}
            for key, text in phrases.items()
        }

    assert blanks(LANGUAGES[0]) == blanks(LANGUAGES[1])


def test_short_forms_do_not_mislead():
    assert [percent(share) for share in (0, 0.0001, 0.5, 0.9999, 1)] == ["0%", "0.1%", "50%", "99.9%", "100%"]
    assert label("味道 / 口味 / 奶味 †", 15) == "味道 / 口味 †"
    assert label("一二三四五六七八九", 9) == "一二三四…"
