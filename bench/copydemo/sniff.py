"""Working out from a file's first megabyte how to load it: dialect, header and column types."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from copybench.wire import literal
from pgsandbox import SandboxError

SAMPLE_BYTES = 1 << 20
DELIMITERS = ",;\t|"
MOST_TITLE_LINES = 10
NAME_BYTES = 56  # leaves room for a suffix in PostgreSQL's 63
PACKED = {b"PK\3\4": "a zip file or workbook", b"\xfd7zXZ\0": "an xz file",
          b"\x28\xb5\x2f\xfd": "a zstd file", b"\x04\x22\x4d\x18": "an lz4 file"}

# Only spellings with one meaning.  Numbers with leading zeros are codes, and stay text.
_DATE, _TIME = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
TYPES = {
    "bigint": r"0|-?[1-9]\d{0,17}",
    "numeric": r"-?(0|[1-9]\d*)(\.\d+([eE][+-]?\d{1,3})?|[eE][+-]\d{1,3})?",
    "boolean": r"(?i:true|false)",
    "date": _DATE,
    "time": _TIME,
    "timestamp": f"{_DATE}[ T]{_TIME}",
    "timestamptz": rf"{_DATE}[ T]{_TIME}(Z|[+-]\d\d(:?\d\d)?)",
    "uuid": r"(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})",
}

Record = list[str]


@dataclass
class Layout:
    columns: dict[str, str]  # types by name
    delimiter: str
    skipped: int  # lines before the data, the header included
    encoding: str  # for COPY's option; empty for UTF-8 and UTF-16
    has_bom: bool

    def options(self) -> list[str]:
        options = []
        if self.delimiter != ",":
            delimiter = "E'\\t'" if self.delimiter == "\t" else literal(self.delimiter)
            options.append(f"delimiter {delimiter}")
        if self.skipped:
            options.append("header" if self.skipped == 1 else f"header {self.skipped}")
        if self.encoding:
            options.append(f"encoding '{self.encoding}'")
        return options


def _read_sample(path: Path) -> bytes:
    if not path.is_file():
        raise SandboxError(f"{path} " + ("is not a file." if path.exists() else "does not exist."))
    with open(path, "rb") as file:
        sample = file.read(SAMPLE_BYTES)
    for magic, kind in PACKED.items():
        if sample.startswith(magic):
            raise SandboxError(f"{path} is {kind}. The demo takes plain or gzipped CSV.")
    if not sample.startswith(b"\x1f\x8b"):
        return sample
    try:
        with gzip.open(path) as unpacked:
            return unpacked.read(SAMPLE_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise SandboxError(f"{path} is a damaged gzip file: {error}") from error


def _decode(sample: bytes) -> tuple[str, str]:
    """The text, and the encoding to tell COPY."""
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return sample.decode("utf-16", errors="replace"), ""
    try:
        decoder = codecs.getincrementaldecoder("utf-8-sig")()
        return decoder.decode(sample, final=len(sample) < SAMPLE_BYTES), ""
    except UnicodeDecodeError:
        return sample.decode("cp1252", errors="replace"), "WIN1252"


def _split(text: str, delimiter: str) -> list[Record]:
    csv.field_size_limit(SAMPLE_BYTES)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def _is_blank(record: Record) -> bool:
    return not "".join(record).strip()


def _usual_width(records: list[Record]) -> tuple[int, int]:
    """How many records have the commonest number of fields above one, and that number."""
    widths = Counter(len(record) for record in records if not _is_blank(record))
    return max(((count, width) for width, count in widths.items()
                if width > 1 and count >= widths[1]), default=(0, 1))


def _type_of(values: list[str]) -> str:
    present = set(values) - {""}
    return next((name for name, pattern in TYPES.items() if present
                 and all(re.fullmatch(pattern, value, re.ASCII) for value in present)), "text")


def _count_title_lines(records: list[Record], width: int) -> int:
    """Lines above the table.  Spreadsheets pad them with delimiters, and end them with a blank."""
    head = records[:MOST_TITLE_LINES]
    count = 0
    for number, record in enumerate(head[:-1], 1):
        if _is_blank(record) or (len(record) == 1 < width):
            count = number
        elif width == 1 or not _is_blank(record[1:]):
            break
    return count


def _is_header(first: Record, rest: list[Record]) -> bool:
    """A header has no number or date, and its names neither repeat much nor come again below."""
    if not rest:
        return False
    typed = [(name, _type_of([row[at] for row in rest])) for at, name in enumerate(first)]
    if any(kind != "text" and name and _type_of([name]) == "text" for name, kind in typed):
        return True
    return (all(_type_of([name.strip()]) == "text" for name in first)
            and not any(name and name == value for row in rest if row != first
                        for name, value in zip(first, row)))


def _column_names(header: Record) -> list[str]:
    names: list[str] = []
    for number, written in enumerate(header, 1):
        printable = "".join(each if each.isprintable() else " " for each in written).strip()
        name = printable.encode()[:NAME_BYTES].decode(errors="ignore") or f"column{number}"
        while name in names or name in ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"):
            name += f"_{number}"
        names.append(name)
    return names


def sniff(path: Path) -> Layout:
    sample = _read_sample(path)
    text, encoding = _decode(sample)
    if "\0" in text[:1024]:
        raise SandboxError(f"{path} has zero bytes: it is not text, or is UTF-16 without a "
                           "byte-order mark. Save it as UTF-8.")
    declared = re.match(r"sep=([ -~\t])(\r\n?|\n)", text)
    text = text[declared.end():] if declared else text
    splits = {each: _split(text, each) for each in (declared[1] if declared else DELIMITERS)}
    delimiter = max(splits, key=lambda each: _usual_width(splits[each]))
    records = splits[delimiter]
    if len(sample) == SAMPLE_BYTES and len(records) > 1:
        records.pop()  # it is cut short
    if all(map(_is_blank, records)):
        raise SandboxError(f"{path} is empty.")

    width = _usual_width(records)[1]
    titles = _count_title_lines(records, width)
    width = max(width, len(records[titles]))
    first, *rest = [(record + [""] * width)[:width] for record in records[titles:]]
    rest = [record for record in rest if not _is_blank(record)]
    header = _is_header(first, rest)
    data = rest if header else [first, *rest]
    columns = {name: _type_of([record[at] for record in data])
               for at, name in enumerate(_column_names(first if header else [""] * width))}
    return Layout(columns, delimiter, bool(declared) + titles + header, encoding,
                  sample.startswith(codecs.BOM_UTF8))
