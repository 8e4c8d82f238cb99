"""Records and their labels."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain

from mmcore.errors import LeadlightError
from mmcore.records import KINDS, Kind, Label, Photo, Record
from mmcore.store import blobs, picture_texts
from mmcore.store.case import Case, now

LATEST_LABEL = "(SELECT label FROM labels WHERE record = records.seq ORDER BY seq DESC LIMIT 1)"
_PICTURE_TEXTS = """(
    SELECT json_group_object(sha256, (
        SELECT text FROM picture_texts WHERE sha256 = record_photos.sha256 ORDER BY seq DESC LIMIT 1
    )) FROM record_photos WHERE record = records.seq
)"""
_IMPORT = "import"
_FIELDS = ("texts", "account", "posted_at", "location", "group", "extra", "notes")


def add(case: Case, records: Sequence[Record]) -> list[bool]:
    """Store the records with their photos, and say for each whether it was new."""
    added = []
    with case.transaction():
        for record in records:
            body = {name: getattr(record, name) for name in _FIELDS}
            body["photos"] = {s: [(p.name, p.sha256) for p in ps] for s, ps in record.photos.items()}
            cursor = case.db.execute(
                "INSERT OR IGNORE INTO records (key, id, kind, body) VALUES (?, ?, ?, ?)",
                (record.key, record.id, record.kind.name, json.dumps(body)),
            )
            added.append(cursor.rowcount == 1)
            if added[-1]:
                for photo in chain(*record.photos.values()):
                    _attach(case, cursor.lastrowid, photo)
                if record.label:
                    _append_label(case, record.key, record.label)
    return added


def _attach(case: Case, record: int | None, photo: Photo) -> None:
    blobs.keep(case, photo.sha256, photo.read)
    if photo.text:
        picture_texts.add_reading(case, photo.sha256, photo.text)
    case.db.execute("INSERT OR IGNORE INTO record_photos VALUES (?, ?)", (photo.sha256, record))


def offer_label(case: Case, key: str, label: Label) -> bool:
    """Take an imported label unless the record has had a verdict; say whether it now has this label."""
    query = f"SELECT {LATEST_LABEL}, seq IN (SELECT record FROM labels) FROM records WHERE key = ?"
    current, was_judged = case.db.execute(query, (key,)).fetchone()
    if not was_judged:
        _append_label(case, key, label)
    return not was_judged or current == label


def _append_label(case: Case, key: str, label: Label) -> None:
    case.db.execute(
        "INSERT INTO labels (record, label, actor, at) SELECT seq, ?, ?, ? FROM records WHERE key = ?",
        (label, _IMPORT, now(), key),
    )


def select(case: Case, where: str = "1", parameters: Sequence[object] = ()) -> Iterator[Record]:
    """Records in import order. `where` is SQL, so only the store's own modules pass it."""
    query = f"SELECT id, kind, body, {LATEST_LABEL}, {_PICTURE_TEXTS} FROM records WHERE {where} ORDER BY seq"
    for record_id, kind, text, label, pictured in case.db.execute(query, parameters):
        words = json.loads(pictured) if pictured != "{}" else {}
        body = json.loads(text)
        body["notes"] = tuple(body["notes"])
        body["photos"] = {
            slot: tuple(Photo(name, sha, blobs.path(case, sha), words[sha] or "") for name, sha in photos)
            for slot, photos in body["photos"].items()
        }
        yield Record(record_id, KINDS[kind], label=label and Label(label), **body)


def of_kind(case: Case, kind: Kind) -> Iterator[Record]:
    return select(case, "kind = ?", (kind.name,))


def after(case: Case, kind: Kind, number: int) -> Iterator[tuple[int, Record]]:
    """The records that came after the one with this number, with their own numbers."""
    where, parameters = "seq > ? AND seq <= ? AND +kind = ?", (number, version(case)[0] or 0, kind.name)
    numbers = case.db.execute(f"SELECT seq FROM records WHERE {where} ORDER BY seq", parameters)
    return zip((seq for (seq,) in numbers), select(case, where, parameters), strict=True)


def with_id(case: Case, record_id: str) -> list[Record]:
    return list(select(case, "id = ?", (record_id,)))


def with_keys(case: Case, keys: Sequence[str]) -> list[Record]:
    """In the order of `keys`; unknown keys are left out."""
    rows = select(case, "key IN (SELECT value FROM json_each(?))", (json.dumps(list(keys)),))
    found = {record.key: record for record in rows}
    return [found[key] for key in keys if key in found]


def all_with_keys(case: Case, keys: Sequence[str]) -> list[Record]:
    """For keys that came from the case itself."""
    if len(found := with_keys(case, keys)) != len(keys):
        raise LeadlightError("A record in this case has been altered; `leadlight verify` says which.")
    return found


def counts(case: Case) -> dict[str, int]:
    """Records by the name of their kind."""
    return dict(case.counted("SELECT kind, count(*) FROM records GROUP BY kind"))


def version(case: Case) -> tuple[int, int]:
    """Changes whenever a record or a label is added."""
    return case.db.execute("SELECT (SELECT max(seq) FROM records), (SELECT max(seq) FROM labels)").fetchone()


def label_counts(case: Case, kind: Kind) -> dict[Label, int]:
    query = f"""SELECT {LATEST_LABEL} AS label, count(*) FROM records
        WHERE seq IN (SELECT record FROM labels) AND +kind = ? GROUP BY label"""
    return {Label(label): count for label, count in case.db.execute(query, (kind.name,)) if label}
