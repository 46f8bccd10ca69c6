"""All suites, by name, in the order in which they run."""

from . import forgiving, formats, streams, tables

SUITES = {suite.name: suite for suite in (
    formats.headline(), streams.clients(), formats.pglz(), formats.kernels(), formats.specials(),
    formats.bystanders(), tables.tables(), tables.duckdb(), streams.compression(),
    streams.parallel(), forgiving.forgiving())}
