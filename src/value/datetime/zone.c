/*-------------------------------------------------------------------------
 *
 * zone.c
 *	  Building a time zone's table from the server's own answers.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "datatype/timestamp.h"
#include "lib/stringinfo.h"
#include "pgtime.h"
#include "utils/memutils.h"

#include "value/datetime/zone.h"

/* The server's time zone functions count from 1970. */
#define UNIX_SECONDS                                                          \
	((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

#define INDEX_END                                                             \
	(SC_ZONE_INDEX_START + ((int64) SC_ZONE_INDEX_SIZE << SC_ZONE_INDEX_SHIFT))
#define CALENDAR_END (SC_FIRST_SECOND + SC_CALENDAR_SECONDS)
#define LAST_YEAR (CALENDAR_END - (int64) 380 * SECS_PER_DAY)

/* The server prints no more of an abbreviation than this. */
#define ABBREVIATION_MAX 10

/*
 * The server keeps every zone that it has loaded until the session ends, so a
 * zone is known by its address.  A table is about as large as the zone.
 */
typedef struct CachedZone
{
	const pg_tz *source;
	struct CachedZone *next;
	ScZone *table;
} CachedZone;

static CachedZone *cached_zones = NULL;

static ScZoneLabel
numeric_label(int32 offset)
{
	int seconds = abs(offset);
	int parts[] = {seconds / SECS_PER_HOUR,
				   seconds / SECS_PER_MINUTE % MINS_PER_HOUR,
				   seconds % SECS_PER_MINUTE};
	int nparts = parts[2] != 0 ? 3 : parts[1] != 0 ? 2 : 1;
	ScZoneLabel label = {0};

	for (int i = 0; i < nparts; i++)
	{
		label.text[label.len++] = ':';
		label.text[label.len++] = (char) ('0' + parts[i] / 10);
		label.text[label.len++] = (char) ('0' + parts[i] % 10);
	}
	label.text[0] = offset < 0 ? '-' : '+';
	return label;
}

static ScZoneLabel
abbreviation_label(const char *abbreviation)
{
	size_t len = strnlen(abbreviation, ABBREVIATION_MAX);
	ScZoneLabel label = {.text = " ", .len = len + 1};

	memcpy(label.text + 1, abbreviation, len);
	return label;
}

/* Describe the time from "start" to the next transition. */
static ScZoneSpan
read_span(const pg_tz *source, int64 start)
{
	ScZoneSpan span = {.end = SC_ZONE_FOREVER};
	pg_time_t when = start + UNIX_SECONDS;
	const struct pg_tm *tm = pg_localtime(&when, source);
	pg_time_t boundary;
	long offset;
	long next_offset;
	int isdst;
	int found = 0;

	/*
	 * In the very second of the last transition that the server has stored,
	 * it denies that more follow even if they do.  So ask twice.
	 */
	for (int i = 0; i < 2 && found == 0; i++, when++)
		found = pg_next_dst_boundary(&when, &offset, &isdst, &boundary,
									 &next_offset, &isdst, source);
	if (found < 0 || (found > 0 && boundary - UNIX_SECONDS <= start))
		return span;
	if (found > 0)
		span.end = boundary - UNIX_SECONDS;

	/* Input goes by one function and output by the other: both must agree. */
	if (tm != NULL && tm->tm_zone != NULL && tm->tm_gmtoff == offset &&
		labs(offset) < SECS_PER_DAY)
	{
		span.known = true;
		span.offset = (int32) offset;
		span.numeric = numeric_label(span.offset);
		span.abbreviation = abbreviation_label(tm->tm_zone);
	}
	return span;
}

/*
 * Return the span after one that began at "previous" and ended at "start".
 * Outside the years that the index covers, a rule that repeats would add
 * thousands of spans, so one unknown span stands for them.
 */
static ScZoneSpan
next_span(const pg_tz *source, int64 previous, int64 start)
{
	if (start < SC_ZONE_INDEX_START)
		return (ScZoneSpan){.end = SC_ZONE_INDEX_START};
	if (previous >= INDEX_END && start < LAST_YEAR)
		return (ScZoneSpan){.end = LAST_YEAR};
	if (previous >= CALENDAR_END)
		return (ScZoneSpan){.end = SC_ZONE_FOREVER};
	return read_span(source, start);
}

static ScZone *
build_table(const pg_tz *source)
{
	int64 start = SC_FIRST_SECOND - SECS_PER_DAY;
	ScZoneSpan span = read_span(source, start);
	StringInfoData spans;
	ScZone *table;

	initStringInfo(&spans);
	while (span.end != SC_ZONE_FOREVER)
	{
		int64 previous = start;

		appendBinaryStringInfo(&spans, (const char *) &span, sizeof(span));
		start = span.end;
		span = next_span(source, previous, start);
	}
	for (int i = 0; i < 2; i++)
		appendBinaryStringInfo(&spans, (const char *) &span, sizeof(span));

	table = MemoryContextAlloc(TopMemoryContext, sizeof(ScZone) + spans.len);
	memcpy(table->spans, spans.data, spans.len);
	pfree(spans.data);
	sc_zone_build_index(table);
	return table;
}

const ScZone *
sc_zone_table(const pg_tz *source)
{
	CachedZone *cached;
	ScZone *table;

	for (cached = cached_zones; cached != NULL; cached = cached->next)
	{
		if (cached->source == source)
			return cached->table;
	}
	table = build_table(source);
	cached = MemoryContextAlloc(TopMemoryContext, sizeof(CachedZone));
	*cached = (CachedZone){source, cached_zones, table};
	cached_zones = cached;
	return table;
}
