"""A diagnosis in words, for the terminal and the page."""

import pandas as pd

from topicmood.analysis.named import NamedFit
from topicmood.analysis.presentation.convergence import verdict_and_next_step
from topicmood.analysis.presentation.wording import Wording, for_terminal
from topicmood.inference.diagnostics import ADVICE, chain_summary
from topicmood.inference.diagnostics.mixing import site_mixing
from topicmood.inference.diagnostics.verdicts import MOST_R_HAT
from topicmood.support.errors import with_flags

_FORMATS = {"units": "{:,.0f}", "found_by": "{}", "agreement": "{:.2f}", "r_hat": "{:.2f}", "ess": "{:,.0f}"}


def diagnosis_summary(model: NamedFit, verdicts: pd.DataFrame) -> str:
    table = verdict_table(model, verdicts).reset_index()
    verdict = " ".join(verdict_and_next_step(model, Wording("en")))
    # The name comes last, since Chinese and Thai would push later columns out of line.
    lines = table.drop(columns="name").to_string(index=False).splitlines()
    lines = [f"{line}  {name}" for line, name in zip(lines, ["name", *table["name"]], strict=True)]
    return for_terminal([verdict, headline(model), "", *lines, "", *remarks(model, verdicts)]).rstrip()


def headline(model: NamedFit) -> str:
    posterior, reliable = model.posterior, model.judged["reliable"]
    runs = ("Gibbs chain" if posterior.is_markov else "SVI restart") + "s" * (posterior.chains > 1)
    fitted = f"{posterior.settings['model']}, {posterior.chains} {runs}"
    if posterior.chains == 1:
        return f"{fitted}: whether the topics are reliable cannot be judged."
    return f"{fitted}: {reliable.sum()} of {len(reliable)} topics are reliable."


def verdict_table(model: NamedFit, verdicts: pd.DataFrame) -> pd.DataFrame:
    """By topic, as text: the `verdict`, the measures that apply to this fit, and the `name`."""
    measures = {
        name: verdicts[name].map(form.format)
        for name, form in _FORMATS.items()
        if verdicts[name].notna().any()
    }
    table = pd.DataFrame({"verdict": verdicts["problem"].replace("", "reliable"), **measures})
    # A mean over the draws, and so not the count of likeliest labels that topics.csv has.
    size = f"expected_{model.posterior.wiring.unit}"
    return table.rename(columns={"units": size}).assign(name=verdicts["name"])


def remarks(model: NamedFit, verdicts: pd.DataFrame) -> list[str]:
    problems = set(verdicts["problem"]) - {""}
    said = [f"{problem}: {with_flags(advice)}" for problem, advice in ADVICE.items() if problem in problems]
    for chain, problem in chain_summary(model.posterior)["problem"].items():
        if problem and problem not in problems:
            said.append(f"Chain {chain} is {problem.replace('_', ' ')}, and counts for no topic.")
    if verdicts["r_hat"].notna().any():
        mixed, judged = model.convergence.mixed, model.convergence.judged
        said.append(
            f"R-hat is at most {MOST_R_HAT} for {mixed} of the {judged} topics large enough to judge."
        )
    for site, r_hat, ess in site_mixing(model.posterior).dropna().itertuples():
        said.append(f"The site {site} has an R-hat of up to {r_hat:.2f}, and an ESS of at least {ess:,.0f}.")
    if surplus := ", ".join(map(str, model.judged.index.difference(verdicts.index))):
        said.append(f"Not reliable, and left out because they hold next to nothing: {surplus}.")
    if added := ", ".join(map(str, model.verdicts.index.difference(model.judged.index))):
        said.append(f"Found after the fit, and so not judged: {added}.")
    if model.choice is not None:
        said.append(f"The number of topics, {model.posterior.topics}, was chosen from the reviews.")
    if (checks := model.shown_checks) is not None and len(checks):
        passed = checks.groupby("check", sort=False)["fits"].agg(["sum", "size"])
        counts = ", ".join(f"{check} {fits} of {size}" for check, fits, size in passed.itertuples())
        said.append(f"Topics inside the 90% range of each predictive check: {counts}.")
    return said
