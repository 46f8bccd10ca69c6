/*-------------------------------------------------------------------------
 *
 * zone.h
 *	  A time zone's transitions, as a table that pure code can search.
 *
 * Time is cut into spans, each with one offset from UTC.  An index gives the
 * first span of every 97 days from 1800 to 2208, so a search takes a step or
 * two.  Where a zone's rules go on repeating outside those years, the table
 * has spans that are not known, except for the year 9999, which stands for
 * "no end" in many data sets.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_DATETIME_ZONE_H
#define SC_VALUE_DATETIME_ZONE_H

#include "value/datetime/calendar.h"

#define SC_ZONE_INDEX_START (INT64_C(-73048) * SC_SECS_PER_DAY)
#define SC_ZONE_INDEX_SHIFT 23
#define SC_ZONE_INDEX_SIZE 1536

/* This is later than any timestamp, and far from overflowing. */
#define SC_ZONE_FOREVER (INT64_C(1) << 60)

/* A label is the text that names the zone at the end of a timestamp. */
typedef struct ScZoneLabel
{
	char text[12];
	uint8_t len;
} ScZoneLabel;

typedef struct ScZoneSpan
{
	int64_t end;	/* the next span's first second, or SC_ZONE_FOREVER */
	int32_t offset; /* seconds east of Greenwich */
	bool known;
	ScZoneLabel numeric;	  /* "+05:30" */
	ScZoneLabel abbreviation; /* " IST" */
} ScZoneSpan;

typedef struct ScZone
{
	uint16_t index[SC_ZONE_INDEX_SIZE];
	ScZoneSpan spans[]; /* the last is repeated, so span[1] is always valid */
} ScZone;

/*
 * Return the table of one of the server's zones, which is valid until the
 * session ends.  Only the backend may call this.
 */
struct pg_tz;
extern const ScZone *sc_zone_table(const struct pg_tz *source);

/* Fill in the index from the spans. */
static inline void
sc_zone_build_index(ScZone *zone)
{
	uint16_t span = 0;

	/* The first entry also serves all earlier times. */
	zone->index[0] = 0;
	for (int64_t i = 1; i < SC_ZONE_INDEX_SIZE; i++)
	{
		while (zone->spans[span].end <=
			   SC_ZONE_INDEX_START + (i << SC_ZONE_INDEX_SHIFT))
			span++;
		zone->index[i] = span;
	}
}

/* Find the span that holds a second of UTC. */
static SC_ALWAYS_INLINE const ScZoneSpan *
sc_zone_span(const ScZone *zone, int64_t utc)
{
	int64_t entry = (utc - SC_ZONE_INDEX_START) >> SC_ZONE_INDEX_SHIFT;
	const ScZoneSpan *span;

	if (sc_unlikely((uint64_t) entry >= SC_ZONE_INDEX_SIZE))
		entry = entry < 0 ? 0 : SC_ZONE_INDEX_SIZE - 1;
	span = &zone->spans[zone->index[entry]];

	/* The first step is hard to predict, so it is taken from a sign bit. */
	span += (uint64_t) (span->end - 1 - utc) >> 63;
	while (sc_unlikely(utc >= span->end))
		span++;
	return span;
}

/*
 * Find the offset of a local time, or return false if it is not known.
 *
 * The server considers only the first transition since a day before, and its
 * cases come to one rule: the new offset holds if it puts the time at or after
 * the transition.  So a skipped time has the old offset, and a repeated time
 * the new one.
 */
static SC_ALWAYS_INLINE bool
sc_zone_local_offset(const ScZone *zone, int64_t local, int32_t *offset)
{
	const ScZoneSpan *span = sc_zone_span(zone, local - SC_SECS_PER_DAY);

	*offset = span[local - span[1].offset >= span->end].offset;
	return span[0].known && span[1].known;
}

#endif /* SC_VALUE_DATETIME_ZONE_H */
