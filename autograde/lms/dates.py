"""A date as an LMS or an instructor writes it. One that could be read in two ways is not read at all."""

import re
import unicodedata
from datetime import UTC, datetime

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAY = re.compile(r"\b(mon|tues|wednes|thurs|fri|satur|sun)day\b|\(?[월화수목금토일]요일\)?|\([월화수목금토일]\)")
CLOCK = re.compile(
    r"(?P<before>오전|오후|\b[ap]m)? *t?(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d)(\.\d+)?)? *(?P<after>오전|오후|[ap]m)?"
)
ZONED = re.compile(r"(?P<moment>.*\d:\d\d(\.\d+)?) ?(?P<zone>Z|UTC|GMT|[+-]\d\d:?\d\d)")
# Windows cannot convert a time outside these.
YEARS = range(1971, 3000)
DAYS = [
    re.compile(r"(?P<year>\d{4}) ?[-./년] ?(?P<month>\d\d?) ?[-./월] ?(?P<day>\d\d?) ?[.일]?"),
    re.compile(r"(?P<day>\d\d?) (?P<month>[a-z]+|\d\d?월) (?P<year>\d{4})"),
    re.compile(r"(?P<month>[a-z]+) (?P<day>\d\d?) (?P<year>\d{4})"),
]


def as_written(text: str) -> datetime | None:
    """With a zone only if the text has one. With no time, it is the end of that day."""
    text = unicodedata.normalize("NFKC", text).strip()
    try:
        if zoned := ZONED.fullmatch(text):
            moment = _local(zoned["moment"].lower())
            zone = UTC if zoned["zone"].isalpha() else datetime.strptime(zoned["zone"], "%z").tzinfo
            return moment and moment.replace(tzinfo=zone)
        return _local(re.sub(r"^(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)$", r"\1 \2:\3:\4", text).lower())
    except ValueError:
        return None


def read_date(text: str) -> datetime | None:
    """For what was typed or noted here: with no zone, it is this computer's time."""
    found = as_written(text)
    return found and (found if found.tzinfo else found.astimezone())


def _local(text: str) -> datetime | None:
    clock = CLOCK.search(text)
    rest = " ".join(WEEKDAY.sub("", CLOCK.sub(" ", text, count=1)).replace(",", " ").split())
    date = next(filter(None, (form.fullmatch(rest) for form in DAYS)), None)
    if date is None or int(date["year"]) not in YEARS:
        return None
    month = date["month"].removesuffix("월")
    day = datetime(int(date["year"]), int(month) if month.isdigit() else MONTHS.index(month) + 1, int(date["day"]))
    if clock is None:
        return day.replace(hour=23, minute=59, second=59)
    hour, half = int(clock["hour"]), clock["before"] or clock["after"]
    if half and not 1 <= hour <= 12:
        return None
    hour = hour % 12 + (12 if half in ("pm", "오후") else 0) if half else hour
    return day.replace(hour=hour, minute=int(clock["minute"]), second=int(clock["second"] or 0))


def as_stamp(moment: datetime) -> str:
    """As nbgrader's timestamp.txt has it."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def as_local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
