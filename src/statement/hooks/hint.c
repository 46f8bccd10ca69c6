/*-------------------------------------------------------------------------
 *
 * hint.c
 *	  Hints for core's errors about formats and options that it does not know.
 *
 * Such an error is known by its code and by the place in the statement that it
 * points at, which are the same in every language.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "mb/pg_wchar.h"

#include "options/options.h"
#include "statement/hooks/hint.h"

/* The option that the error points at, or NULL. */
static DefElem *
blamed_option(const CopyStmt *stmt, const char *query_string)
{
	int position = geterrposition();

	for (int i = 0; position > 0 && i < list_length(stmt->options); i++)
	{
		DefElem *option = list_nth(stmt->options, i);

		if (option->location >= 0 &&
			pg_mbstrlen_with_len(query_string, option->location) + 1 ==
				position)
			return option;
	}
	return NULL;
}

void
sc_hint_at_formats(void *arg)
{
	const ScUtilityCall *call = arg;
	const CopyStmt *stmt = (CopyStmt *) call->pstmt->utilityStmt;
	int code = geterrcode();
	const ScFormat *format;
	bool accelerated;
	DefElem *option;

	if (code != ERRCODE_SYNTAX_ERROR &&
		code != ERRCODE_INVALID_PARAMETER_VALUE)
		return;
	option = blamed_option(stmt, call->query_string);
	if (option == NULL)
		return;

	format = sc_format_for(stmt->options, &accelerated);
	if (format == NULL && code == ERRCODE_INVALID_PARAMETER_VALUE &&
		option == sc_format_option(stmt->options))
		(void) errhint("%s", sc_format_hint());
	else if (format != NULL && accelerated && code == ERRCODE_SYNTAX_ERROR &&
			 sc_option_is_ours(option, format, stmt->is_from))
		(void) errhint(
			"The option belongs to simdcopy. Write FORMAT %s to use it.",
			format->name);
}
