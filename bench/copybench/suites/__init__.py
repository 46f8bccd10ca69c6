"""All suites, by name, in the order in which they run."""

from . import (against, app, binary, documents, feeds, forgiving, formats, live, streams, tables,
               types)

SUITES = {suite.name: suite for suite in (
    live.live(), live.uncached(), live.small(), app.app(), app.dump(),
    formats.headline(), documents.documents(),
    documents.jsonl(), feeds.feeds(), formats.beneath(), streams.clients(), formats.pglz(),
    formats.kernels(), formats.specials(), formats.bystanders(), tables.tables(), tables.duckdb(),
    types.types(), streams.compression(), streams.parallel(), forgiving.forgiving(),
    binary.binary(), binary.binary_live(), against.against())}
