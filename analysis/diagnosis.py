"""A diagnosis in words, as figures, and as one page."""

import os
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import pandas as pd
from jinja2 import Environment, StrictUndefined
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from topicmood.analysis.fitted import FittedModel, load
from topicmood.analysis.presentation.diagnosis.charts import (
    agreement_chart,
    checks_chart,
    choice_chart,
    trace_chart,
)
from topicmood.analysis.presentation.style import PALETTE, Chart
from topicmood.inference.diagnostics import ADVICE, chain_summary
from topicmood.inference.diagnostics.verdicts import LEAST_ESS, MOST_R_HAT
from topicmood.support.output import replacing

DIAGNOSTICS_FILE = "diagnostics.html"

_FIGURES = {"units": "{:,.0f}", "found_by": "{}", "agreement": "{:.2f}", "r_hat": "{:.2f}", "ess": "{:,.0f}"}


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """How far a fit can be trusted."""

    model: FittedModel

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The model's verdicts, less the surplus topics, which hold next to nothing."""
        verdicts = self.model.verdicts
        slight = verdicts["units"] < verdicts["units"].max() / 20
        return verdicts[~(slight & (verdicts["problem"] == "too_small"))]

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Plotly figures: "agreement", "trace" and, where the fit has them, "choice" and "checks"."""
        return {name: Figure(chart).update_layout(template="none") for name, chart in self._charts.items()}

    def summary(self) -> str:
        table = self._table.reset_index()
        # The name comes last, since Chinese and Thai would push later columns out of line.
        lines = table.drop(columns="name").to_string(index=False).splitlines()
        lines = [f"{line}  {name}" for line, name in zip(lines, ["name", *table["name"]], strict=True)]
        return "\n".join([self._headline, "", *lines, "", *self._remarks]).rstrip()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the verdicts and the plots as one HTML file that works offline."""
        source = (
            files("topicmood.analysis.presentation.diagnosis")
            .joinpath("data", "page.html")
            .read_text(encoding="utf-8")
        )
        page = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
        text = page.render(
            headline=self._headline,
            table=self._table.reset_index(),
            remarks=self._remarks,
            charts=self._charts,
            is_markov=self.model.posterior.is_markov,
            palette=PALETTE,
            plotly=get_plotlyjs(),
        )
        with replacing(path) as staged:
            staged.write_text(text, encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary()

    @property
    def _headline(self) -> str:
        posterior, reliable = self.model.posterior, self.verdicts["reliable"]
        runs = ("Gibbs chain" if posterior.is_markov else "SVI restart") + "s" * (posterior.chains > 1)
        fitted = f"{posterior.settings['model']}, {posterior.chains} {runs}"
        if posterior.chains == 1:
            return f"{fitted}: whether the topics are reliable cannot be judged."
        return f"{fitted}: {reliable.sum()} of {len(reliable)} topics are reliable."

    @property
    def _table(self) -> pd.DataFrame:
        verdicts = self.verdicts
        figures = {
            name: verdicts[name].map(form.format)
            for name, form in _FIGURES.items()
            if verdicts[name].notna().any()
        }
        table = pd.DataFrame({"verdict": verdicts["problem"].replace("", "reliable"), **figures})
        # A mean over the draws, and so not the count of likeliest labels that topics.csv has.
        size = f"expected_{self.model.posterior.wiring.unit}"
        return table.rename(columns={"units": size}).assign(name=verdicts["name"])

    @property
    def _remarks(self) -> list[str]:
        model, verdicts = self.model, self.verdicts
        problems = set(verdicts["problem"])
        remarks = [
            f"{problem}: {advice}" for problem, advice in ADVICE.items() if problem and problem in problems
        ]
        for chain, problem in chain_summary(model.posterior)["problem"].items():
            if problem and problem not in problems:
                remarks.append(f"Chain {chain} is {problem.replace('_', ' ')}, and counts for no topic.")
        if unmixed := int((verdicts["reliable"] & ~verdicts["converged"]).sum()):
            remarks.append(
                f"R-hat is over {MOST_R_HAT} or ESS under {LEAST_ESS} for {unmixed} of the reliable topics. "
                "Most chains find them, but their sizes are less sure; more --sweeps may help."
            )
        if surplus := ", ".join(map(str, model.verdicts.index.difference(verdicts.index))):
            remarks.append(f"Not reliable, and left out because they hold next to nothing: {surplus}.")
        if model.choice is not None:
            remarks.append(f"The number of topics, {model.posterior.topics}, was chosen on held-out reviews.")
        if model.checks is not None and len(model.checks):
            passed = model.checks.groupby("check", sort=False)["fits"].agg(["sum", "size"])
            counts = ", ".join(f"{check} {fits} of {size}" for check, fits, size in passed.itertuples())
            remarks.append(f"Topics inside the 90% range of each predictive check: {counts}.")
        return remarks

    @cached_property
    def _charts(self) -> dict[str, Chart]:
        model, names = self.model, self.verdicts["name"]
        charts = {"agreement": agreement_chart(model.posterior, names), "trace": trace_chart(model.posterior)}
        if model.choice is not None:
            charts["choice"] = choice_chart(model.choice)
        if model.checks is not None and len(model.checks):
            charts["checks"] = checks_chart(model.checks, names)
        return charts


def diagnose(
    model: str | os.PathLike[str] | FittedModel, out: str | os.PathLike[str] | None = None
) -> Diagnosis:
    """Judge a fit, given itself, its file or the folder of its analysis.

    Args:
        out: A folder for diagnostics.html.
    """
    diagnosis = Diagnosis(model if isinstance(model, FittedModel) else load(model))
    if out is not None:
        diagnosis.save(Path(out, DIAGNOSTICS_FILE))
    return diagnosis
