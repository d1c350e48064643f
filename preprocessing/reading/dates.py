"""Dates as exports spell them. The order of day and month, and a missing year, are never guessed."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topicmood.support.errors import InputError

TIME = "datetime64[s]"
EARLIEST = pd.Timestamp("1990-01-01")
_BUDDHIST_ERA = 543
_TAIWANESE_ERA = 1911
# So many dates, none after the 12th of its month, come by chance about once in two thousand files.
_TOO_MANY_FOR_CHANCE = 8

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_THAI_MONTHS = "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม"
_THAI_SHORT = "ม.ค ก.พ มี.ค เม.ย พ.ค มิ.ย ก.ค ส.ค ก.ย ต.ค พ.ย ธ.ค"
_MONTHS = {"sept": 9} | {
    name: number
    for names in (
        _ENGLISH_MONTHS.split(),
        [name[:3] for name in _ENGLISH_MONTHS.split()],
        _THAI_MONTHS.split(),
        _THAI_SHORT.split(),
    )
    for number, name in enumerate(names, start=1)
}

# Arrow runs these patterns, so they have no look-arounds.
_NAME = "(?P<name>" + "|".join(re.escape(name) for name in sorted(_MONTHS, key=len, reverse=True)) + r")\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_GAP = r"[\s,/-]*"
_SPELLINGS = (
    r"^\D*(?P<year>[12]\d{3})\s*[-/.年]\s*(?P<month>\d\d?)\s*[-/.月]\s*(?P<day>\d\d?)(?:\D|$)",
    r"^(?P<year>(?:19|20|25)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?:[t ]?[0-2]\d[0-5]\d[0-5]\dz?$|\s|$)",
    r"^\D*(?P<year>1[0-4]\d)\s*[-/.年]\s*(?P<month>\d\d?)\s*[-/.月]\s*(?P<day>\d\d?)(?:\D|$)",
    r"^\D*(?P<year>\d\d)年(?P<month>\d\d?)月(?P<day>\d\d?)",
    rf"^\D*{_DAY}\.?(?: of)?{_GAP}{_NAME}{_GAP}(?:[พค]\.ศ\.\s*)?(?P<year>[12]\d{{3}}|\d\d)(?:[^\d:.]|\.?$)",
    rf"^(?:\D*[^a-z\d])?{_NAME}{_GAP}{_DAY}[\s,/-]+(?:[\d:]+ (?:\S+ )?)?(?P<year>[12]\d{{3}})(?:\D|$)",
    rf"^(?P<year>[12]\d{{3}}){_GAP}{_NAME}{_GAP}{_DAY}(?:\D|$)",
    rf"^{_NAME}{_GAP}(?P<year>[12]\d{{3}})$",
    r"^(?P<year>[12]\d{3})[-/年](?P<month>\d\d?)月?$",
)
_UNORDERED = r"^\D*(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?(?P<third>[12]\d{3}|\d\d?)(?:[^\d:]|$)"
_CLOCK = r"(?:^|[^\d:+-])(?P<hour>\d\d?)[:时](?P<minute>\d\d)(?:[:分](?P<second>\d\d))?"
_BARE_HOUR = r"(^|[^\d:.])(\d\d?)(?: ?([ap]\.?m)\b| ?(?:h|hrs|o'clock)\b|h\d\d| ?(?:น\.|โมง|นาฬิกา|[点點]))"
_ORDERS = {
    "dmy": ["day", "month", "year"],
    "mdy": ["month", "day", "year"],
    "ymd": ["year", "month", "day"],
}


def parse_dates(values: pd.Series, date_format: str | None = None) -> pd.Series:
    """Each text's time as its clock showed it, whatever the zone; NaT where it cannot be read."""
    codes, distinct = pd.factorize(values)
    texts = pd.Series(distinct).str.strip()
    times = _by_format(texts, date_format)
    texts = _plainly_written(texts)
    for spelling in (*_SPELLINGS, _UNORDERED):
        if times.notna().all() or (parts := _extract(texts[times.isna()], spelling)).empty:
            continue
        days = _unordered_days(parts, texts, date_format) if spelling == _UNORDERED else _days(parts)
        times.loc[parts.index] = days + _clock(texts[parts.index])
    times = times.fillna(_from_numbers(texts[times.isna()]))
    return pd.Series(times.to_numpy(TIME)[codes], index=values.index)


def looks_dated(values: pd.Series, *, named: bool) -> bool:
    """Whether a column holds dates: any if it is `named` for them, else mostly, and no bare numbers."""
    values = values[values != ""]
    readable = parse_dates(values, "%d/%m/%Y").notna()
    if not readable.all():
        readable |= parse_dates(values, "%m/%d/%Y").notna()
    if named:
        return bool(readable.any())
    return bool((readable & pd.to_numeric(values, errors="coerce").isna()).mean() > 0.5)


def names_a_month(text: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){_NAME}(?![a-z])|\d月", text.lower()))


def unswapped(values: pd.Series, times: pd.Series, *, in_workbook: bool) -> pd.Series:
    """The right times of the cells whose day and month a spreadsheet swapped; usually none.

    Excel in another country's settings converts 03/01/2021 to the 1st of March, and leaves 25/01/2021 as
    text. So no converted date falls after the 12th, and every other one does.
    """
    left = values.str.match(_UNORDERED)
    converted, left = times[~left].dropna(), times[left].dropna()
    if converted.empty or left.empty or converted.dt.day.max() > 12 or left.dt.day.min() <= 12:
        return converted[:0]
    if not in_workbook and converted.dt.floor("D").nunique() < _TOO_MANY_FOR_CHANCE:
        return converted[:0]
    fields = pd.DataFrame({"year": converted.dt.year, "month": converted.dt.day, "day": converted.dt.month})
    swapped = _days(fields) + (converted - converted.dt.floor("D"))
    months = left.min().to_period("M"), left.max().to_period("M")
    before, after = (each.dt.to_period("M").between(*months).sum() for each in (converted, swapped))
    return swapped[swapped != converted] if after >= before else converted[:0]


def is_plausible(times: pd.Series) -> pd.Series:
    """False for the likes of 1970 and 2099, which databases write for "unknown"."""
    return times.between(EARLIEST, pd.Timestamp.now() + pd.DateOffset(years=1))


def _by_format(texts: pd.Series, date_format: str | None) -> pd.Series:
    if date_format is None or "%z" in date_format.lower():
        return pd.Series(pd.NaT, index=texts.index, dtype=TIME)
    try:
        if "%y" not in date_format.lower():
            raise ValueError("it has no year")
        times = pd.to_datetime(texts, format=date_format, errors="coerce").astype(TIME)
    except (ValueError, re.error) as error:
        raise InputError(
            f"--date-format {date_format} cannot be used ({error}); write it like %d/%m/%Y."
        ) from None
    return times.where(is_plausible(times))  # Buddhist years are left to the spellings.


def _plainly_written(texts: pd.Series) -> pd.Series:
    texts = texts.str.slice(0, 100).str.lower()
    unusual = texts.str.contains("[๐-๙！-～\u00a0\u202f\u3000]")
    thai_digits = str.maketrans("๐๑๒๓๔๕๖๗๘๙", "0123456789")
    texts = texts.mask(unusual, texts[unusual].str.normalize("NFKC").str.translate(thai_digits))
    texts = texts.str.replace(r"^/date\((\d+).*", r"\1", regex=True)  # As .NET writes Unix time.
    # The 10 in "5 Mar 10 am" is an hour, and no year.
    return texts.str.replace(_BARE_HOUR, r"\1\2:00 \3", regex=True)


def _extract(texts: pd.Series, pattern: str) -> pd.DataFrame:
    """The pattern's groups in the texts that it matches, as numbers (0 if absent), and a month's `name`."""
    found = pc.extract_regex(pa.array(texts, pa.large_string()), pattern)
    index = texts.index[found.is_valid().to_numpy(zero_copy_only=False)]
    found, parts = found.drop_null(), {}
    for group in found.type:
        cells = pc.struct_field(found, group.name)
        if group.name != "name":
            cells = pc.utf8_lpad(cells, 1, "0").cast(pa.int64())
        parts[group.name] = cells.to_numpy(zero_copy_only=False)
    return pd.DataFrame(parts, index=index)


def _days(parts: pd.DataFrame) -> pd.Series:
    year = parts["year"].to_numpy()
    short = year < 100
    century = np.where(year < 69, 2000, 1900)
    # 25/04/67 is in 2567, since no review dates from 1967 or 2067. A stray 01/01/70 is a placeholder.
    buddhist = (year >= 40) & (year < 90)
    if 2 * buddhist.sum() > short.sum() and not set(year[buddhist]) <= {70}:
        century = np.where(buddhist, 2500, century)
    if "name" in parts:
        month = np.array([_MONTHS[name] for name in parts["name"]], dtype=int)
        thai = np.array([not name.isascii() for name in parts["name"]], dtype=bool)
        century = np.where(thai & (year >= 40), 2500, century)  # 5 มี.ค. 62 is in 2562.
    else:
        month = parts["month"].to_numpy()
    year = year + short * century
    year = np.where(year < 150, year + _TAIWANESE_ERA, year)
    year = np.where((year >= 2400) & (year < 2700), year - _BUDDHIST_ERA, year)
    day = parts["day"].to_numpy() if "day" in parts else np.ones_like(year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return pd.Series(days.astype(TIME), index=parts.index).where(real)


def _clock(texts: pd.Series) -> pd.Series:
    parts = _extract(texts, _CLOCK).reindex(texts.index, fill_value=0)
    hour = parts["hour"].mask(texts.str.contains(r"\d ?a\.?m|上午|凌晨"), parts["hour"] % 12)
    hour = hour.mask(texts.str.contains(r"\d ?p\.?m|下午|晚上"), hour % 12 + 12)
    seconds = hour * 3600 + parts["minute"] * 60 + parts["second"]
    return seconds.where(seconds < 86400, 0).astype("timedelta64[s]")


def _unordered_days(parts: pd.DataFrame, texts: pd.Series, date_format: str | None) -> pd.Series:
    """Dates such as 03/04/2021, in the one order that fits them all."""
    readings = {order: _days(parts.set_axis(fields, axis=1)) for order, fields in _ORDERS.items()}
    stated = "".join(re.findall("%([dmy])", (date_format or "").lower()))[:3]
    if stated in readings:
        return readings[stated]
    # 31/07/18 is not in 2031. That rules an order out; it never rules one in.
    readings["ymd"] = readings["ymd"].where(is_plausible(readings["ymd"]))
    readable = pd.DataFrame(readings).notna().any(axis=1)
    fitting = [days for days in readings.values() if days[readable].notna().all()]
    if fitting and all(days.equals(fitting[0]) for days in fitting):
        return fitting[0]
    doubtful = pd.DataFrame(readings).nunique(axis=1) > 1
    if not doubtful.any():
        return readings["dmy"].fillna(readings["mdy"]).fillna(readings["ymd"])
    row = doubtful.idxmax()
    mark = re.findall(r"\d([-/.])", texts[row])[0]
    year = "Y" if parts.loc[row, "third"] > 99 else "y"
    choices = [
        f"--date-format %{f'{mark}%'.join(order.replace('y', year))} for {days[row].date()}"
        for order, days in readings.items()
        if pd.notna(days[row])
    ]
    raise InputError(f"Day and month are ambiguous in {texts[row]}; give {', or '.join(choices)}.")


def _from_numbers(texts: pd.Series) -> pd.Series:
    """Excel's day numbers, and Unix time in any unit: for dates since 1990 their ranges do not overlap."""
    numbers = texts[texts.str.fullmatch(r"\d+(?:[.,]\d*)?(?:e\+?\d\d?)?")].str.replace(",", ".").astype(float)
    seconds = ((numbers - 25569) * 86400).round().where(numbers.between(20_000, 80_000))
    for unit in (1, 1e3, 1e6, 1e9):
        seconds = seconds.fillna((numbers // unit).where((numbers / unit).between(1e8, 5e9)))
    return seconds.dropna().astype("int64").astype(TIME)
