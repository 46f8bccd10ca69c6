/*-------------------------------------------------------------------------
 *
 * input.c
 *	  How the reading of values differs between versions.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "utils/builtins.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#endif

#include "compat/input.h"

ErrorData *
sc_input_softly(FmgrInfo *function, char *text, Oid ioparam, int32 typmod,
				bool details, Datum *result)
{
#if PG_VERSION_NUM >= 160000
	static ErrorData without_details;
	ErrorSaveContext errors = {.type = T_ErrorSaveContext,
							   .details_wanted = details};

	if (InputFunctionCallSafe(function, text, ioparam, typmod,
							  (Node *) &errors, result))
		return NULL;
	return details ? errors.error_data : &without_details;
#else
	*result = InputFunctionCall(function, text, ioparam, typmod);
	return NULL;
#endif
}

void
sc_input_null_instead(FmgrInfo *function, Oid ioparam, Form_pg_attribute attr)
{
#if PG_VERSION_NUM >= 190000
	Datum ignored;

	if (sc_input_softly(function, NULL, ioparam, attr->atttypmod, false,
						&ignored) != NULL)
		ereport(
			ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
			errmsg("domain %s does not allow null values",
				   format_type_be(ioparam)),
			errdetail(
				"ON_ERROR SET_NULL cannot be applied because column \"%s\" (domain %s) does not accept null values.",
				NameStr(attr->attname), format_type_be(ioparam)),
			errdatatype(ioparam));
#else
	(void) InputFunctionCall(function, NULL, ioparam, attr->atttypmod);
#endif
}

bool
sc_parse_int64(const char *text, int64 *value)
{
#if PG_VERSION_NUM >= 160000
	ErrorSaveContext errors = {.type = T_ErrorSaveContext};

	*value = pg_strtoint64_safe(text, (Node *) &errors);
	return !errors.error_occurred;
#else
	char *end;

	errno = 0;
	*value = strtoi64(text, &end, 10);
	if (errno != 0 || end == text)
		return false;
	while (isspace((unsigned char) *end))
		end++;
	return *end == '\0';
#endif
}
