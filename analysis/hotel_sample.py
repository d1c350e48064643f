"""Generated English reviews of an imaginary hotel chain: a complaint of each summer, and one that is new."""

import re
import tomllib
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

_CHOICE = re.compile(r"\{(.*?)\}")
_USUAL_STARS = 4.2


def hotel_reviews(
    dates: pd.DatetimeIndex, random: np.random.Generator
) -> list[tuple[pd.Timestamp, int, str, str]]:
    """A review for each date: that, its stars, its hotel and its text."""
    script = tomllib.loads(files(__package__).joinpath("data", "hotels.toml").read_text(encoding="utf-8"))

    def any_of(options: list[str]) -> str:
        return options[random.integers(len(options))]

    def worded(ways: list[str]) -> str:
        return _CHOICE.sub(lambda choice: any_of(choice[1].split("|")), any_of(ways)) + any_of(
            [".", ".", "!"]
        )

    reviews = []
    for date in dates:
        hotel, month = any_of(script["hotels"]), date.strftime("%Y-%m")
        rates = np.array([_rate(each, hotel, month) for each in script["said"]])
        while not (is_said := random.random(len(rates)) < rates).any():
            pass
        said = [script["said"][at] for at in random.permutation(np.flatnonzero(is_said))]
        sentences = [script["asides"]] * (random.random() < 0.5) + [each["ways"] for each in said]
        stars = _USUAL_STARS + sum(each["stars"] for each in said) + random.normal(0, 0.5)
        reviews.append((date, int(np.clip(round(stars), 1, 5)), hotel, " ".join(map(worded, sentences))))
    return reviews


def _rate(said: dict[str, Any], hotel: str, month: str) -> float:
    is_there = said.get("hotel") == hotel or month.endswith(tuple(said.get("months", ())))
    return said["rate_there" if is_there else "rate"]
