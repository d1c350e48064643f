"""`edit`: other topics and names for the analysis in a folder."""

import os
from collections.abc import Mapping

from topicmood.analysis.edits import Groups, Topics
from topicmood.analysis.files import DIAGNOSTICS_FILE, REVIEWS_FILE, SIGNATURES
from topicmood.analysis.fitted import load
from topicmood.analysis.record import load_record, renewal
from topicmood.analysis.result import Analysis
from topicmood.preprocessing.language import Language
from topicmood.support.errors import InputError
from topicmood.support.output import check_destination
from topicmood.support.paths import user_path


def edit(
    folder: str | os.PathLike[str],
    *,
    rename: Mapping[int, str] | None = None,
    merge: Groups = (),
    drop: Topics = (),
    restore: Topics = (),
    language: type[Language] | None = None,
) -> Analysis:
    """Change the model and every output in the folder of an analysis, with no new fit. No number changes.

    Args:
        rename: New names, by topic.
        merge: Topics to join, or several such groups. Each group takes the number and name of its first.
        drop: Topics whose opinions are to be left out.
        restore: Merged or dropped topics to bring back.
        language: As in `load`.
    """
    folder = user_path(folder)
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}; give the --out folder of topicmood analyze.")
    # If a run was killed as it moved its files in, this puts a whole set back.
    check_destination(folder, {})
    model = load(folder, language=language)
    if not (folder / REVIEWS_FILE).is_file():
        raise InputError(f"{folder} has no {REVIEWS_FILE} to make its outputs from; {renewal(folder)}")
    analysis = Analysis(**load_record(folder / REVIEWS_FILE, model))
    analysis = analysis.edit(rename=rename, merge=merge, drop=drop, restore=restore)
    diagnostics = folder / DIAGNOSTICS_FILE
    analysis.save(folder, diagnostics=diagnostics.is_file() and SIGNATURES[DIAGNOSTICS_FILE](diagnostics))
    return analysis
