"""Generated keys, triggers, and indexes that are not B-trees, as app-workloads.sql shapes them."""

from dataclasses import replace

from ..contenders import LiveLoad
from ..data import Data, File, Target, shaped
from ..dumps import Dump, Restore
from ..model import Suite
from . import live
from .formats import pair_figures

SALE = ", ".join(("id", *live.VALUES))

# Each shape's source, and the columns that are loaded
SHAPES = {
    "generated_key": ("app_sales", "customer, product, amount, placed, email, note"),
    "before_trigger": ("app_sales", SALE),
    "transition_table": ("app_sales", SALE),
    "deferrable_key": ("app_sales", SALE),
    "brin": ("app_sales", SALE),
    "hash": ("app_sales", SALE),
    "gin_jsonb": ("app_documents", "id, body"),
    "gin_tags": ("posts", "id, title, tags"),
    "gin_terms": ("posts", "id, title, terms"),
    "gin_trigrams": ("posts", "id, title"),
    "gist": ("places", "id, at, name"),
}

TOUCHED = ("ALTER TABLE target ADD changed timestamptz; CREATE TRIGGER touch BEFORE INSERT OR"
           " UPDATE ON target FOR EACH ROW EXECUTE FUNCTION workload.touch()")


def set_up(shape: str) -> str:
    source, columns = SHAPES[shape]
    return f"CALL workload.set_up_app('{shape}', 'workload.{source}', '{columns}')"


def plain(shape: str) -> tuple[LiveLoad, LiveLoad]:
    source, columns = SHAPES[shape]
    rest = f"SELECT {columns} FROM {{0}} WHERE id > (SELECT max(id) / 2 FROM {{0}})"
    built_in = LiveLoad(File(Data(source), query=rest), columns=columns,
                        target=Target(set_up(shape), logged=True, undo=("DROP TABLE target",)),
                        expected=f"SELECT {columns} FROM {{}}")
    return built_in, replace(built_in, simd=True)


def upsert_with_trigger() -> tuple[LiveLoad, LiveLoad]:
    keyed = shaped("rising_key")
    target = replace(keyed, definition=f"{keyed.definition}; {TOUCHED}")
    staged, upsert = live.upsert()
    return (replace(staged, target=target, columns=SALE),
            replace(upsert, target=target, columns=SALE))


def app() -> Suite:
    cases = {**{shape: plain(shape) for shape in SHAPES}, "trigger_upsert": upsert_with_trigger()}
    return live.compare(Suite("app", settings=live.DEFAULTS), "An application's tables", cases)


def dump() -> Suite:
    """A schema with a table of each of these shapes, as the preparation leaves it."""
    suite = Suite("dump", settings=live.DEFAULTS)
    table = suite.table("pg_dump and pg_restore under simdcopy.accelerate", "program")
    schema = ";".join(f"{set_up(shape)}; ALTER TABLE target RENAME TO {shape}" for shape in (
        "generated_key", "before_trigger", "gin_jsonb", "gin_terms", "gist"))
    for case, label, contender in (
            ("uncompressed", "pg_dump -Fc -Z0", Dump(schema, ("-Z0",))),
            ("gzip", "pg_dump -Fc", Dump(schema)),
            ("whole", "pg_restore", Restore(schema)),
            ("data_only", "pg_restore --data-only", Restore(schema, ("--data-only",)))):
        key = suite.experiment("app", "to" if type(contender) is Dump else "from", {
            "built-in": contender, "simdcopy": replace(contender, simd=True)}, [case])
        table.rows[label] = pair_figures(key)
    return suite
