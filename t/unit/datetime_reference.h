/*-------------------------------------------------------------------------
 *
 * datetime_reference.h
 *	  Checks of the date fast paths against plain code and the C library.
 *
 * Each check aborts unless both sides give the same answer or both decline,
 * and returns whether there was an answer.  Buffers end at an unmapped page,
 * and their padding looks like more of the value.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_DATETIME_REFERENCE_H
#define SC_DATETIME_REFERENCE_H

#include <time.h>

#include "value/datetime/pattern.h"

typedef enum DateKind
{
	KIND_DATE,
	KIND_TIME,
	KIND_TIMESTAMP,
	KIND_TIMESTAMPTZ
} DateKind;

/* A value as the plain parsers read it. */
typedef struct PlainMoment
{
	struct tm tm;
	long usecs;
	bool has_offset;
	long offset;
} PlainMoment;

/* The transitions of the made-up zone that all checks use, in UTC. */
extern int64_t test_transition(int number);

#define TEST_TRANSITIONS 600

/* Texts are NUL-terminated.  A pattern that is not usable has no answers. */
extern bool check_iso(DateKind kind, int typmod, const char *text);
extern bool check_pattern(DateKind kind, int typmod, const char *pattern,
						  const char *text);
extern bool check_print(DateKind kind, ScDateStyle style, bool day_first,
						int64_t value);

/* Of pattern_reference.c: false unless the text has the pattern's shape. */
extern bool plain_pattern(const ScPattern *pattern, const char *text,
						  PlainMoment *moment);

/* Of datetime_reference.c: read an offset, or UTC if "names", and move on. */
extern bool plain_zone(const char **text, bool names, PlainMoment *moment);

#endif /* SC_DATETIME_REFERENCE_H */
