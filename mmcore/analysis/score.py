"""A review priority. Reading one needs no torch."""

from dataclasses import dataclass

RECORDS_A_CHUNK = 2048


@dataclass(frozen=True)
class Score:
    value: float | None
    """From 0 to 1; None where the model has too little to go on, and `note` says why."""
    note: str
    from_pictures: bool = False
    """Whether it comes from the words read in the record's pictures, which outscored the typed ones."""

    def is_flagged(self, threshold: float) -> bool:
        return self.value is not None and self.value >= threshold
