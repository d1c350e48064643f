"""diagnostics.html."""

import pandas as pd
from plotly.offline import get_plotlyjs

from topicmood.analysis.named import NamedFit
from topicmood.analysis.presentation.convergence import verdict_and_next_step
from topicmood.analysis.presentation.diagnosis.charts import diagnostic_charts
from topicmood.analysis.presentation.diagnosis.text import headline, remarks, verdict_table
from topicmood.analysis.presentation.shell import embedded, render
from topicmood.analysis.presentation.wording import Wording


def diagnostics_page(model: NamedFit, verdicts: pd.DataFrame) -> str:
    charts, table = diagnostic_charts(model, verdicts), verdict_table(model, verdicts)
    return render(
        "diagnostics.html",
        language="en",
        charts=embedded(charts),
        plotly=get_plotlyjs(),
        chart_names=list(charts),
        verdict=verdict_and_next_step(model, Wording("en")),
        headline=headline(model),
        unit=model.posterior.wiring.unit,
        has_bars=model.posterior.has_sampled_draws,
        table=table,
        measures=table.columns.drop(["verdict", "name"]),
        remarks=remarks(model, verdicts),
        is_markov=model.posterior.is_markov,
    )
