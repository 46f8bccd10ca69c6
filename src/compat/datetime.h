/*-------------------------------------------------------------------------
 *
 * datetime.h
 *	  The server's date functions that differ between versions.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_DATETIME_H
#define SC_COMPAT_DATETIME_H

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/formatting.h"
#include "utils/guc_tables.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#endif

/*
 * Look up a time zone abbreviation in lower case.  Returns TZ or DTZ and sets
 * *offset, or returns DYNTZ or UNKNOWN_FIELD.
 */
static inline int
sc_decode_abbreviation(const char *name, int *offset)
{
	pg_tz *zone;

#if PG_VERSION_NUM >= 160000
	DateTimeErrorExtra extra;
	int type = DYNTZ;

	/* It fails only for an abbreviation whose zone cannot be loaded. */
	DecodeTimezoneAbbrev(0, name, &type, offset, &zone, &extra);
	return type;
#else
	return DecodeTimezoneAbbrev(0, unconstify(char *, name), offset, &zone);
#endif
}

/* to_date(), returning false in place of an error. */
static inline bool
sc_try_to_date(const char *value, const char *pattern, DateADT *date)
{
#if PG_VERSION_NUM >= 160000
	ErrorSaveContext errors = {.type = T_ErrorSaveContext};
	Node *outcome = (Node *) &errors;
	const bool *failed = &errors.error_occurred;
#else
	bool error_occurred = false;
	bool *outcome = &error_occurred;
	const bool *failed = outcome;
#endif
	Oid type = InvalidOid;
	int32 typmod;
	int offset;

	*date = DatumGetDateADT(parse_datetime(cstring_to_text(value),
										   cstring_to_text(pattern),
										   DEFAULT_COLLATION_OID, false, &type,
										   &typmod, &offset, outcome));
	return !*failed && type == DATEOID;
}

/* Where the server keeps the value of one of its own string settings. */
static inline char **
sc_string_setting(const char *name)
{
#if PG_VERSION_NUM >= 160000
	struct config_generic *setting = find_option(name, false, false, ERROR);
#else
	struct config_generic **settings = get_guc_variables();
	struct config_generic *setting = *settings;

	while (strcmp(setting->name, name) != 0)
		setting = *++settings;
#endif
#if PG_VERSION_NUM >= 190000
	return setting->_string.variable;
#else
	return ((struct config_string *) setting)->variable;
#endif
}

#endif /* SC_COMPAT_DATETIME_H */
