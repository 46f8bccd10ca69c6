"""The price of forgiving input: on clean files, and on files that need each option."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..contenders import Contender, Export, Load
from ..data import Data, File, Target
from ..model import Suite, ratio

ORDERS = Data("orders").part(2)
COLUMNS = ("order_id part supplier line quantity price discount tax returned status shipped "
           "promised received handling carrier note").split()
NUMBERS = ("quantity", "price", "discount", "tax")
DATES = ("shipped", "promised", "received")
ONE_IN_100 = "order_id % 25 = 0 AND line = 1"
GOOD_ROWS = f"NOT ({ONE_IN_100})"
BOM = "\ufeff".encode()
Edit = Callable[[bytes], bytes]


def select(changes: Mapping[str, str], where: str = "true") -> str:
    columns = ", ".join(f"{changes.get(name, name)} AS {name}" for name in COLUMNS)
    return f"SELECT {columns} FROM {{}} WHERE {where}"


def sometimes(column: str, value: str, when: str = "line = 1") -> dict[str, str]:
    """The value in place of the column's, by default in every fourth row."""
    own = column if value == "NULL" else f"{column}::text"
    return {column: f"CASE WHEN {when} THEN {value} ELSE {own} END"}


def replacing(old: bytes, new: bytes) -> Edit:
    return lambda data: data.replace(old, new)


def every_100th_line(change: Edit) -> Edit:
    def edit(data: bytes) -> bytes:
        lines = data.splitlines(keepends=True)
        lines[::100] = map(change, lines[::100])
        return b"".join(lines)
    return edit


@dataclass(frozen=True)
class Case:
    """A file of orders that needs some option, and the rows that it stands for."""

    options: str = ""
    written: Mapping[str, str] = field(default_factory=dict)  # the columns that differ in the file
    loaded: Mapping[str, str] = field(default_factory=dict)  # and in the result
    where: str = "true"  # the rows in the result
    query: str = ""  # in place of written
    format: str = "csv"
    written_with: str = ""
    edit: Edit | None = None
    target: Target = Target()

    def load(self) -> Load:
        query = self.query or (select(self.written) if self.written else "TABLE {}")
        file = File(ORDERS, self.format, query, self.written_with, self.edit)
        return Load(file, simd=True, format="csv", options=self.options, target=self.target,
                    expected=select(self.loaded, self.where))


BAD_PRICE = sometimes("price", "'unknown'", ONE_IN_100)
NO_NOTE = sometimes("note", "NULL")
EMPTY_NOTE = sometimes("note", "''")
INCH_MARK = {"note": "overlay(note PLACING '\"' FROM 3)"}
TAB = "DELIMITER E'\\t'"
REJECTS = "rejects_table 'rejects'"
CASES = {
    "byte-order mark": Case(edit=lambda data: BOM + data),
    "UTF-16": Case(edit=lambda data: data.decode().encode("utf-16")),
    "1% blank lines": Case(edit=every_100th_line(lambda line: line + b"\n")),
    "LF and CRLF mixed": Case(edit=every_100th_line(replacing(b"\n", b"\r\n"))),
    "`header 2`": Case("header 2", edit=lambda data: b"Orders\nall years\n" + data),
    "`default`": Case("default 'D'", sometimes("note", "'D'"), EMPTY_NOTE, target=Target(
        Target.definition + "; ALTER TABLE target ALTER note SET DEFAULT ''")),
    "`force_null *`": Case("force_null *", EMPTY_NOTE, NO_NOTE),
    "`force_not_null *`": Case("force_not_null *", NO_NOTE, EMPTY_NOTE),
    "`on_error ignore`, 1% bad": Case("on_error ignore, reject_limit 1000000000", BAD_PRICE,
                                      where=GOOD_ROWS),
    "`on_error set_null`, 1% bad": Case("on_error set_null", BAD_PRICE,
                                        sometimes("price", "NULL", ONE_IN_100)),
    "`rejects_table`, 1% bad values": Case(REJECTS, BAD_PRICE, where=GOOD_ROWS),
    "`rejects_table`, 1% long rows": Case(REJECTS, sometimes("status", "'|'", ONE_IN_100),
                                          where=GOOD_ROWS, edit=replacing(b"|", b"O,O")),
    "`match_by 'name'`": Case("match_by 'name'", written_with="HEADER",
                              query=f"SELECT {', '.join(reversed(COLUMNS))} FROM {{}}"),
    "`null_padding`": Case("null_padding", NO_NOTE, NO_NOTE, edit=replacing(b",\n", b"\n")),
    "`ignore_extra`": Case("ignore_extra", edit=replacing(b"\n", b",extra\n")),
    "`skip_empty_rows`": Case("skip_empty_rows",
                              edit=every_100th_line(lambda line: line + b"," * 15 + b"\n")),
    "`trim`": Case("trim", written_with="DELIMITER '|', FORCE_QUOTE (note)",
                   edit=replacing(b"|", b", ")),
    "`null_values`": Case("null_values ('NA', 'n/a')", sometimes("tax", "'n/a'"),
                          sometimes("tax", "NULL")),
    "`quote ''`": Case(f"{TAB}, quote ''", INCH_MARK, INCH_MARK, format="text"),
    "`stray_quotes 'literal'`": Case(f"{TAB}, stray_quotes 'literal'", INCH_MARK, INCH_MARK,
                                     format="text"),
    "a delimiter of three bytes": Case("delimiter '~|~'", written_with="DELIMITER '|'",
                                       edit=replacing(b"|", b"~|~")),
    "`delimiter 'auto'`": Case("delimiter 'auto'", written_with="DELIMITER ';'"),
    "`decimal_separator`": Case("delimiter ';', decimal_separator ','",
                                {name: f"replace({name}::text, '.', ',')" for name in NUMBERS},
                                written_with="DELIMITER ';'"),
    "`thousands_separator`": Case("thousands_separator ','",
                                  {"price": "to_char(price, 'FM999,990.00')"}),
    "`date_format`": Case("date_format 'DD/MM/YYYY'",
                          {name: f"to_char({name}, 'DD/MM/YYYY')" for name in DATES}),
    "`on_conflict nothing`, no unique index": Case("on_conflict nothing"),
}


def clean_files(suite: Suite) -> None:
    table = suite.table("Clean files: time by default over time with `strict true`")
    for workload in ("wide", "narrow", "orders", "prose", "tiny"):
        file = File(Data(workload))
        key = suite.experiment(workload, "from", {
            "default": Load(file, simd=True),
            "strict": Load(file, simd=True, options="strict true")}, ["clean"], runs=9)
        table.put(workload, "ratio", ratio(key, "default", "strict"))


def options_in_use(suite: Suite) -> None:
    table = suite.table("Files that need an option", "file or option")

    def compare(detail: str, clean: File, loads: Mapping[str, Contender]) -> None:
        key = suite.experiment(clean.data.workload, "from", {
            "built-in": Load(clean), "clean": Load(clean, simd=True), **loads}, [detail], runs=7)
        for name in loads:
            table.rows[name] = {
                "speed-up over built-in on the clean file": ratio(key, under=name),
                "time over simdcopy's on the clean file": ratio(key, name, "clean")}

    # A few at a time, so that each is timed soon after what it is compared with.
    names = list(CASES)
    for start in range(0, len(names), 5):
        compare(f"options {start // 5 + 1}", File(ORDERS),
                {name: CASES[name].load() for name in names[start:start + 5]})

    events, pattern = Data("events").part(2), "'DD/MM/YYYY HH24:MI:SS.US'"
    file = File(events, query=f"SELECT id, to_char(seen, {pattern}), to_char(sent, {pattern}),"
                              " lat, lon, reading, ok, host FROM {}")
    compare("timestamps", File(events), {
        "`timestamp_format`, on events": Load(file, True, f"timestamp_format {pattern}")})


def for_spreadsheets(suite: Suite) -> None:
    file = File(ORDERS, edit=lambda data: BOM + data.replace(b"\n", b"\r\n"))
    key = suite.experiment("orders", "to", {
        "built-in": Export(File(ORDERS)),
        "simdcopy": Export(file, True, "bom true, newline 'crlf', escape_formulas true")})
    suite.table("Export with `bom`, `newline 'crlf'` and `escape_formulas`").put(
        "orders", "speed-up over plain built-in csv", ratio(key))


def forgiving() -> Suite:
    suite = Suite("forgiving")
    clean_files(suite)
    options_in_use(suite)
    for_spreadsheets(suite)
    return suite
