"""`diagnose`: the verdicts on a saved fit, and the plots behind them."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from topicmood.analysis.files import DIAGNOSTICS_FILE, SIGNATURES
from topicmood.analysis.findings.verdicts import notable_verdicts
from topicmood.analysis.fitted import load
from topicmood.analysis.named import NamedFit
from topicmood.analysis.presentation.diagnosis.charts import diagnostic_charts
from topicmood.analysis.presentation.diagnosis.page import diagnostics_page
from topicmood.analysis.presentation.diagnosis.text import diagnosis_summary
from topicmood.analysis.presentation.style import figure
from topicmood.inference import Posterior
from topicmood.inference.results.storage import is_saved_posterior
from topicmood.support.output import replacing

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """How far a fit can be trusted."""

    model: NamedFit

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The model's verdicts, less the surplus topics, which hold next to nothing."""
        return notable_verdicts(self.model)

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """Plotly figures: "agreement", "trace" and, where the fit has them, "choice" and "checks"."""
        return {name: figure(chart) for name, chart in diagnostic_charts(self.model, self.verdicts).items()}

    def summary(self) -> str:
        return diagnosis_summary(self.model, self.verdicts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the verdicts and the plots as one HTML file that works offline."""
        with replacing(path, SIGNATURES[DIAGNOSTICS_FILE]) as staged:
            staged.write_text(diagnostics_page(self.model, self.verdicts), encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary()


def diagnose(
    model: str | os.PathLike[str] | NamedFit | Posterior, out: str | os.PathLike[str] | None = None
) -> Diagnosis:
    """Judge a fitted model or a posterior, given itself, its file or the folder of its analysis.

    Args:
        out: A folder for diagnostics.html.
    """
    if isinstance(model, str | os.PathLike):
        model = Posterior.load(model) if is_saved_posterior(model) else load(model)
    diagnosis = Diagnosis(NamedFit.by_terms(model) if isinstance(model, Posterior) else model)
    if out is not None:
        diagnosis.save(Path(out, DIAGNOSTICS_FILE))
    return diagnosis
