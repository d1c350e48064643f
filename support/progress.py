"""Progress bars."""

from tqdm.auto import tqdm


def progress_bar(wanted: bool, title: str, total: int, unit: str) -> tqdm:
    """A bar on standard error that appears only once the work has taken two seconds."""
    return tqdm(desc=title, total=total, unit=unit, disable=not wanted, delay=2, leave=False, mininterval=0.5)
