"""What a case holds, as one small row a record, from which the Case page draws its charts."""

from contextlib import suppress
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from mmcore.content.places import locate
from mmcore.records import Kind, Label
from mmcore.store import caches, records, standing
from mmcore.store.case import Case

NO_LABEL = "No label"
VERDICTS = ("Yes", "No", "Unsure", NO_LABEL)
_COLUMNS = ("number", "key", "words", "photos", "day", "location")
_PERIODS = (("day", "D", 92), ("week", "W", 2 * 366), ("month", "M", 12 * 366))


def describe(case: Case, kind: Kind) -> pd.DataFrame:
    """Besides _COLUMNS and `verdict`, each slot's name is a column that says whether the record has it."""
    facts = lasting_facts(case, kind)
    return facts.assign(verdict=verdicts(case, facts["number"].to_numpy()))


def lasting_facts(case: Case, kind: Kind) -> pd.DataFrame:
    """Kept in the case, so that each record is read only once."""
    kept = (caches.load(case, name := f"overview-{kind.name}") or {}).get("facts")
    slots = [slot.name for slot in kind.slots]
    rows = [
        (
            number,
            record.key,
            sum(len(text.split()) for text in record.texts.values()),
            len([*chain(*record.photos.values())]),
            record.posted_at[:10],
            record.location,
            *(slot in record.texts or slot in record.photos for slot in slots),
        )
        for number, record in records.after(case, kind, 0 if kept is None else int(kept["number"].max()))
    ]
    if kept is not None and not rows:
        return kept
    added = pd.DataFrame(rows, columns=[*_COLUMNS, *slots])
    added["day"] = pd.to_datetime(added["day"], format="%Y-%m-%d", errors="coerce")
    facts = pd.concat([kept, added], ignore_index=True)
    if rows:
        with suppress(OSError):  # a read-only case can still be looked at
            caches.save(case, name, {"facts": facts})
    return facts


def verdicts(case: Case, numbers: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """One of VERDICTS for each of these records."""
    sides = {label.value: (True, False, None).index(label.positive) for label in Label}
    given = pd.Series(standing.labels(case), dtype=object).map(sides)
    return pd.array(VERDICTS, dtype=str).take(given.reindex(numbers).fillna(len(VERDICTS) - 1).astype(int))


def missing_slots(facts: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    """A row for each slot that a record lacks, with the slot's title as `bin`."""
    slots, rows = np.nonzero([~facts[slot.name] for slot in kind.slots])
    titles = pd.Categorical.from_codes(slots, [slot.title for slot in kind.slots])
    return facts[["key", "verdict"]].iloc[rows].assign(bin=titles)


def binned(facts: pd.DataFrame, column: str, starts: tuple[int, ...]) -> pd.DataFrame:
    """Adds `bin`: which of the ranges that begin at `starts` holds the column's value."""
    names = [str(start) if end == start + 1 else f"{start}–{end - 1}" for start, end in pairwise(starts)]
    edges = [*starts, float("inf")]
    return facts.assign(bin=pd.cut(facts[column], edges, right=False, labels=[*names, f"{starts[-1]}+"]))


def by_period(facts: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The dated records, with the first day of their period as `bin`, and a period that suits their span."""
    dated = facts.dropna(subset="day")
    days = (dated["day"].max() - dated["day"].min()).days if len(dated) else 0
    name, code = next(((name, code) for name, code, most in _PERIODS if days <= most), ("year", "Y"))
    places, starts = pd.factorize(dated["day"].dt.to_period(code))
    return dated.assign(bin=starts.start_time.strftime("%Y-%m-%d").take(places)), name


def by_place(facts: pd.DataFrame) -> pd.DataFrame:
    """The records whose location is known, with the place's name as `bin`, and its coordinates."""
    found = {text: place for text in facts["location"].unique() if text and (place := locate(text))}
    places = pd.DataFrame(
        [(text, place.name, place.longitude, place.latitude) for text, place in found.items()],
        columns=["location", "bin", "longitude", "latitude"],
    )
    return facts.merge(places.astype({"location": str}), on="location")
