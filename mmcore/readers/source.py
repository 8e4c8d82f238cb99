"""A file, folder or ZIP, read from end to end: tables and exports first, then the files they leave over."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from mmcore.content import images
from mmcore.errors import LeadlightError
from mmcore.progress import Progress, silent
from mmcore.readers import delimited, json_rows, loose_files, native, platforms, posts, table_files
from mmcore.readers.entries import EVERY_TABLE, Entry, Options, Unclear, rejected, skipped
from mmcore.readers.files import Archive, File, Folder, Tree, Unreadable
from mmcore.readers.reading import Keeper, Reading
from mmcore.readers.table import Row, Table, from_objects
from mmcore.settings import MAX_TEXT_CHARACTERS

_ROWS_A_REPORT = 100
_NOT_READ = "It is not a table, a text, a web page, a picture or a ZIP."


class _Type(Enum):
    TABLE = auto()
    TEXT = auto()
    PHOTO = auto()
    ZIP = auto()
    OTHER = auto()


def read_path(path: Path, options: Options, keeper: Keeper, progress: Progress = silent) -> Iterator[Entry]:
    if not path.exists():
        raise LeadlightError(f"There is no file or folder {path}.")
    path = path.resolve()
    tree = Folder(path if path.is_dir() else path.parent)
    files = list(tree.walk()) if path.is_dir() else [File(tree, path.name)]
    return map(_finished, _Source(tree, files, Reading(options, keeper), progress).entries())


def read_rows(rows: Iterable[Row], options: Options, keeper: Keeper) -> Iterator[Entry]:
    """Rows that a program holds. Their photos may lie anywhere, and relative paths start where it runs."""
    here = Path.cwd().resolve()
    tree = Folder(Path(here.anchor))
    file = File(tree, (here / "table").relative_to(here.anchor).as_posix())
    table = replace(from_objects(file, list(enumerate(rows, 1))), name="the table")
    source = _Source(tree, [], Reading(options, keeper), silent)
    return map(_finished, source.entries([table]))


def _finished(entry: Entry) -> Entry:
    if not (record := entry.record):
        return entry
    if max(map(len, [record.id, *record.texts.values(), *record.extra.values()])) > MAX_TEXT_CHARACTERS:
        return rejected(entry.file, entry.row, f"A text is longer than {MAX_TEXT_CHARACTERS:,} characters.")
    return entry if record.id else replace(entry, record=replace(record, id=record.key[:12]))


class _Source:
    def __init__(self, tree: Tree, files: list[File], reading: Reading, progress: Progress) -> None:
        self.tree, self.files, self.reading, self.progress = tree, files, reading, progress
        self.sightings: list[posts.Sighting] = []
        self.doubts: list[tuple[File, Entry]] = []
        self.understood: set[File] = set()

    def entries(self, given: Iterable[Table] = ()) -> Iterator[Entry]:
        by_type: dict[_Type, list[File]] = {each: [] for each in _Type}
        aside = dict(loose_files.set_aside(self.files)) if len(self.files) > 1 else {}
        for file in self.files:
            try:
                if file not in aside:
                    by_type[self._type_of(file)].append(file)
            except Unreadable as error:
                yield rejected(file, None, f"The file {error}.")
        for table in given:
            yield from self._table(table, 0, 1)
        yield from self._tables(by_type[_Type.TABLE])
        yield from posts.join(self.sightings, self.reading.options.kind)
        yield from self._questions()
        yield from self._loose_files(by_type[_Type.TEXT], by_type[_Type.PHOTO])
        for file in by_type[_Type.ZIP]:
            yield from self._archive(file)
        for file, reason in (aside | dict.fromkeys(by_type[_Type.OTHER], _NOT_READ)).items():
            if file not in self.reading.used:
                yield skipped(file, None, reason)
        if len(self.files) != 1 or self.tree.depth:
            for path, reason in self.tree.refused:
                yield rejected(File(self.tree, path), None, f"It {reason}.")

    def _type_of(self, file: File) -> _Type:
        if file.suffix in images.SUFFIXES:
            return _Type.PHOTO
        head = file.head()
        if images.looks_like_picture(head):
            return _Type.PHOTO
        if file.suffix in table_files.SUFFIXES:
            return _Type.TABLE
        if file.suffix == ".zip":
            return _Type.ZIP
        if file.suffix in loose_files.TEXT_SUFFIXES - {".txt"}:
            return _Type.TEXT
        # Enough to see a header or a brace in any encoding.
        start = head.replace(b"\0", b"").decode("ascii", "ignore")
        if json_rows.looks_like_json(file, start) or delimited.starts_with_header(start):
            return _Type.TABLE
        if file.suffix == ".txt":
            return _Type.TABLE if self.reading.options.columns and len(self.files) == 1 else _Type.TEXT
        return _Type.OTHER

    def _tables(self, files: list[File]) -> Iterator[Entry]:
        for index, file in enumerate(files):
            if file in self.reading.used:
                continue
            self.progress("Reading tables", index / len(files))
            try:
                tables = table_files.read_tables(file, self.reading.original(file))
            except Unreadable as error:
                yield rejected(file, None, f"The file {error}.")
                continue
            for table in tables:
                yield from self._table(table, index, len(files))

    def _table(self, table: Table, index: int, count: int) -> Iterator[Entry]:
        options = self.reading.options
        is_mapped = table.name in options.columns or EVERY_TABLE in options.columns
        platform = platforms.recognise(table) if count > 1 or not is_mapped else None
        table = table if platform else json_rows.unwrapped(table)
        try:
            if not table.rows:
                items: Iterable[Entry | posts.Sighting] = [skipped(table.name, None, "It has no rows.")]
            else:
                items = (platform or native).read(table, self.reading)
            for done, item in enumerate(items):
                if isinstance(item, Entry):
                    yield item
                else:
                    self.sightings.append(item)
                if done % _ROWS_A_REPORT == 0:
                    self.progress("Reading tables", (index + min(done / (len(table.rows) + 1), 1)) / count)
        except Unclear as doubt:
            question = native.question(table, doubt)
            self.doubts.append((table.file, Entry(table.name, remarks=(question.cause,), question=question)))
        else:
            yield from table.others
            if table.rows:
                self.understood.add(table.file)

    def _questions(self) -> Iterator[Entry]:
        """A workbook's other sheets, and the many other files of an export, need no answer."""
        in_export = {
            file
            for file, _ in self.doubts
            if self.sightings and ".json" in file.name and self.reading.owner_of(file)
        }
        for file, entry in self.doubts:
            is_minor = file in self.understood or file in in_export
            if is_minor and entry.question and entry.question.about == "columns":
                yield replace(entry, skipped=True, question=None)
            else:
                # Its photos wait for the answer; as records of their own they could not be taken back.
                self.reading.owners.setdefault(file.folder, entry.file)
                yield entry

    def _loose_files(self, texts: list[File], photos: list[File]) -> Iterator[Entry]:
        used = self.reading.used
        bundles = loose_files.bundle(
            [file for file in texts if file not in used],
            [file for file in photos if file not in used],
            self._top(),
            self.tree.name,
        )
        # Pages go first: they take the photos that they show.
        for index, bundle in enumerate(sorted(bundles, key=lambda bundle: not bundle.texts)):
            self.progress("Reading texts and photos", index / len(bundles))
            bundle.photos = [file for file in bundle.photos if file not in used]
            if bundle.texts or bundle.photos:
                yield from loose_files.read(bundle, self.reading)

    def _top(self) -> str:
        """Zipping or uploading a folder wraps it in one more, which is no ad."""
        folder = ""
        while (
            len(self.files) > 1 and not self.tree.files_in(folder) and len(self.tree.folders_in(folder)) == 1
        ):
            folder = self.tree.folders_in(folder)[0]
        return folder

    def _archive(self, file: File) -> Iterator[Entry]:
        try:
            archive = Archive(file)
        except Unreadable as error:
            yield rejected(file, None, f"The file {error}.")
        else:
            reading = Reading(self.reading.options, self.reading.keeper)
            yield from _Source(archive, list(archive.walk()), reading, self.progress).entries()
