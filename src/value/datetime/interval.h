/*-------------------------------------------------------------------------
 *
 * interval.h
 *	  Fast paths for interval, in every IntervalStyle.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_DATETIME_INTERVAL_H
#define SC_VALUE_DATETIME_INTERVAL_H

#include "value/base/families.h"
#include "value/datetime/calendar.h"

/* The longest text has under 96 bytes, in the verbose style. */
#define SC_INTERVAL_SLACK 64

#define SC_USECS_PER_MINUTE (INT64_C(60) * SC_USECS_PER_SEC)
#define SC_USECS_PER_HOUR (60 * SC_USECS_PER_MINUTE)

/* This is the server's Interval. */
typedef struct ScInterval
{
	int64_t usecs;
	int32_t days;
	int32_t months;
} ScInterval;

/* These have the values of the server's INTSTYLE constants. */
typedef enum ScIntervalStyle
{
	SC_INTERVAL_POSTGRES, /* 1 year 2 mons 3 days 04:05:06 */
	SC_INTERVAL_VERBOSE,  /* @ 1 year 2 mons 3 days 4 hours 5 mins 6 secs */
	SC_INTERVAL_SQL,	  /* +1-2 +3 +4:05:06 */
	SC_INTERVAL_ISO		  /* P1Y2M3DT4H5M6S */
} ScIntervalStyle;

/*
 * The low half of a typmod is the precision.  Its high half has these bits for
 * the fields that the type names; anything smaller than all of them is cut
 * off.
 */
#define SC_INTERVAL_MONTH (1 << 1)
#define SC_INTERVAL_DAY (1 << 3)
#define SC_INTERVAL_HOUR (1 << 10)
#define SC_INTERVAL_MINUTE (1 << 11)
#define SC_INTERVAL_SECOND (1 << 12)

/* Apply the typmod, for which "usecs" must be far from overflow, and store. */
extern char *sc_store_interval(const ScValueType *type, ScInterval interval,
							   char *dest);

extern ScParse sc_parse_interval;
extern ScPrint sc_print_interval;

#endif /* SC_VALUE_DATETIME_INTERVAL_H */
