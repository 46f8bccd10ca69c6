/*-------------------------------------------------------------------------
 *
 * datetime.h
 *	  Fast paths for date, time, timestamp and timestamptz.
 *
 * They cover the years 1 to 9999.  Input is ISO 8601 or follows a pattern
 * (pattern.h); output follows any DateStyle.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_DATETIME_DATETIME_H
#define SC_VALUE_DATETIME_DATETIME_H

#include "value/base/settings.h"
#include "value/datetime/zone.h"

/* These slacks are enough for any parser here, and for any printer. */
#define SC_DATETIME_PARSE_SLACK 15
#define SC_DATETIME_PRINT_SLACK 26

typedef enum ScDateStyle
{
	SC_STYLE_ISO,	  /* 2024-12-31 23:59:59+01 */
	SC_STYLE_SQL,	  /* 12/31/2024 23:59:59 CET */
	SC_STYLE_GERMAN,  /* 31.12.2024 23:59:59 CET */
	SC_STYLE_POSTGRES /* 12-31-2024, and Tue Dec 31 23:59:59 2024 CET */
} ScDateStyle;

typedef struct ScDateSettings
{
	ScDateStyle style;
	bool day_first; /* in output other than ISO */

	/*
	 * Do these words have their usual meanings?  timezone_abbreviations, and
	 * from PostgreSQL 18 the session's zone, can give them others.
	 */
	bool usual_t;
	bool usual_z;
	bool usual_utc;

	const ScZone *zone; /* set once a timestamptz column is bound */
	const struct ScPattern *date_pattern;
	const struct ScPattern *timestamp_pattern;
} ScDateSettings;

/* These are ScValueParsers. */
extern char *sc_parse_date(const ScValueType *type, const char *text,
						   size_t len, char *dest);
extern char *sc_parse_time(const ScValueType *type, const char *text,
						   size_t len, char *dest);
extern char *sc_parse_timestamp(const ScValueType *type, const char *text,
								size_t len, char *dest);
extern char *sc_parse_timestamptz(const ScValueType *type, const char *text,
								  size_t len, char *dest);

/* These are ScValuePrinters. */
extern char *sc_print_date(const ScValueType *type, const char *stored,
						   size_t size, char *dest);
extern char *sc_print_time(const ScValueType *type, const char *stored,
						   size_t size, char *dest);
extern char *sc_print_timestamp(const ScValueType *type, const char *stored,
								size_t size, char *dest);
extern char *sc_print_timestamptz(const ScValueType *type, const char *stored,
								  size_t size, char *dest);

#endif /* SC_VALUE_DATETIME_DATETIME_H */
