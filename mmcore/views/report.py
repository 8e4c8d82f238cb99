"""The report: one HTML file that needs nothing else, alone or in an evidence bundle. No Streamlit here."""

import base64
import getpass
import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup
from PIL import Image

from mmcore.content.images import UnreadablePhoto, decode
from mmcore.content.redaction import Redactor
from mmcore.errors import LeadlightError
from mmcore.linking.reasons import PHOTO, WORDING, Reason, Ruling
from mmcore.outputs import replacing
from mmcore.progress import Progress, silent
from mmcore.records import Photo, Record, Slot
from mmcore.settings import ASSETS
from mmcore.store.case import Case, now
from mmcore.views import highlights, shared_text
from mmcore.workbench import bundle, exporting, score_job
from mmcore.workbench.dossier import MOST_EXPLAINED, Dossier, Entry, Scope, gather
from mmcore.workbench.verifying import sha256_of

_PHOTO_SIDE, _MOST_PHOTOS = 360, 600
_EXAMPLES = 2


def export(
    case: Case,
    out: Path,
    scope: Scope,
    *,
    redacted: bool = False,
    with_photos: bool = True,
    score: bool = True,
    progress: Progress = silent,
) -> str:
    """Write a table, a report or a bundle, by the ending of `out`, and say so in a sentence."""
    ending = out.suffix.lower()
    if ending not in (endings := (*exporting.TABLE_ENDINGS, ".html", ".zip")):
        raise LeadlightError(f"The name of an export must end in one of {', '.join(endings)}.")
    if ending in exporting.TABLE_ENDINGS:
        if redacted or not scope.is_whole_case:
            raise LeadlightError("Only a report (.html) or a bundle (.zip) can be redacted or be of a part.")
        exporting.check_target(out)
        if score:
            score_job.score_task(case, progress)
        count = exporting.export_table(case, out, with_photos=with_photos, progress=progress)
        return f"Records written to {out}: {count:,}."
    with replacing(out) as partial:
        dossier = gather(case, scope, progress, with_photos=with_photos, redacted=redacted)
        progress("Writing the report", 0.0)
        report = _Report(dossier).html()
        if ending == ".zip":
            bundle.write(case, dossier, report, partial, progress)
        else:
            partial.write_bytes(report.encode())
    sha256 = sha256_of(out)
    case.log(
        "export", file=out.name, sha256=sha256, redacted=redacted, group=scope.group, record=scope.record
    )
    return f"Wrote {out}. Its SHA-256 is {sha256}."


def file_in_case(case: Case, scope: Scope, ending: str, redacted: bool) -> Path:
    """Where the app keeps its latest report, so that deleting the case deletes that too."""
    about = (
        f"record-{scope.record[:12]}" if scope.record else f"group-{scope.group}" if scope.group else "case"
    )
    name = f"{'bundle' if ending == '.zip' else 'report'}-{about}{'-redacted' * redacted}{ending}"
    return exporting.file_in_case(case, ending).with_name(name)


def report_task(
    case: Case, progress: Progress, ending: str, redacted: bool, group: int | None, record: str | None
) -> str:
    out = file_in_case(case, Scope(group, record), ending, redacted)
    out.parent.mkdir(exist_ok=True)
    export(case, out, Scope(group, record), redacted=redacted, progress=progress)
    return f"{out.name} is ready to download."


class _Report:
    """What the template asks for. All text of the case passes through `mask`."""

    def __init__(self, dossier: Dossier) -> None:
        self.dossier, self.redacted = dossier, dossier.redacted
        self.records = {entry.record.key: entry.record for entry in dossier.entries}
        self.numbers = {key: number for number, key in enumerate(self.records, 1)}
        self.group_of = {key: group for group in dossier.groups for key in group.keys}
        self.reasons = defaultdict(list)
        for reason in chain.from_iterable(group.reasons for group in dossier.groups):
            for key in self.records.keys() & reason.keys:
                self.reasons[key].append(reason)
        self.origins = {key: (each, row) for each in dossier.originals for key, row in each.rows.items()}
        self.photos_left = _MOST_PHOTOS * dossier.with_photos
        self.mask: Callable[[str], str] = str
        if self.redacted:
            owners = (name for r in dossier.records for name in (r.account, r.extra.get("post_owner", "")))
            self.mask = Redactor(owners, chain.from_iterable(map(self._texts, self.records.values())))

    def html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, undefined=jinja2.StrictUndefined
        )
        return templates.get_template("report.html").render(
            report=self,
            dossier=self.dossier,
            mask=self.mask,
            choices={entry.choice.hash: entry.choice for entry in self.dossier.entries}.values(),
            made=f"{now()} by {getpass.getuser()} with Leadlight {version('leadlight')}",
            style=Markup((ASSETS / "style.css").read_text("utf-8")),
            legend=Markup(highlights.LEGEND),
            priority=lambda entry: Markup(
                highlights.priority_html(entry.score, entry.choice.threshold, entry.record.kind)
            ),
            markdown=lambda text: Markup(MarkdownIt("js-default").render(text)),
            reason_title=shared_text.reason_title,
            most_explained=MOST_EXPLAINED,
        )

    def value(self, reason: Reason) -> str:
        if self.redacted and reason.kind not in (PHOTO, WORDING):
            return "(redacted)"
        return self.mask(shared_text.reason_value(reason)) if reason.kind != PHOTO else reason.value[:8]

    def ruling(self, ruling: Ruling) -> str:
        if self.redacted and ruling.kind not in (PHOTO, WORDING):
            ruling = replace(ruling, value="(redacted)")
        return self.mask(shared_text.ruling_sentence(ruling, self.dossier.names))

    def note(self, entry: Entry) -> str:
        """Notes from the import name files, whose names can be anything."""
        note = entry.note
        for about_a_file in entry.record.notes if self.redacted else ():
            note = note.replace(about_a_file, "(A note on a file is redacted.)")
        return note

    def examples(self, reason: Reason) -> list[tuple[str, Markup]]:
        """The first records' keys, each with a text in which the reason is marked."""
        sharing = [self.records[key] for key in reason.keys if key in self.records][: _EXAMPLES + 3]
        found = []
        for record in sharing[:_EXAMPLES] if reason.kind == WORDING else ():
            others = [text for other in sharing if other is not record for text in self._texts(other)]
            for text in self._texts(record):
                if spans := shared_text.spans_of(reason, text, others):
                    found.append((record.key, Markup(shared_text.marked_html(self.mask(text), spans))))
        return found

    def text(self, entry: Entry, slot: Slot, *, from_picture: bool = False) -> Markup | None:
        """The slot's typed text, or the text from pictures that was scored in its place."""
        typed, explanation = entry.record.texts.get(slot.name), entry.explanation
        scored = explanation.texts.get(slot.name) if explanation else None
        if from_picture and (scored == typed or self._has_quarantined(entry.record)):
            return None
        if not (text := scored if from_picture else typed):
            return None
        shown = self.mask(text)
        if not explanation or text != scored:
            return Markup(highlights.text_html(shown))
        words = [replace(w, text=shown[w.start : w.end]) for w in explanation.words if w.slot == slot.name]
        return Markup(highlights.text_html(shown, words, explanation.unread_from.get(slot.name)))

    def pictures(self, entry: Entry, slot: Slot, index: int) -> list[str]:
        """The photo and its heat map, as data addresses; none for a photo that is left out."""
        photo = entry.record.photos[slot.name][index]
        if photo.sha256 in self.dossier.quarantined or not self.photos_left or not (image := _small(photo)):
            return []
        self.photos_left -= 1
        weights = entry.explanation.images if entry.explanation else []
        maps = [w.heatmap for w in weights if (w.slot, w.index) == (slot.name, index) and w.read]
        return [_address(shown) for shown in (image, *(highlights.with_heat_map(image, m) for m in maps))]

    def _has_quarantined(self, record: Record) -> bool:
        return any(photo.sha256 in self.dossier.quarantined for photo in chain(*record.photos.values()))

    def _texts(self, record: Record) -> Sequence[str]:
        photos = chain(*record.photos.values())
        return [*record.texts.values(), *(p.text for p in photos if p.sha256 not in self.dossier.quarantined)]


def _small(photo: Photo) -> Image.Image | None:
    try:
        image = decode(photo.read(), at_least=_PHOTO_SIDE)
    except (UnreadablePhoto, FileNotFoundError):
        return None
    image.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
    return image


def _address(image: Image.Image) -> str:
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"
