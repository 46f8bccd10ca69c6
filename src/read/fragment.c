/*-------------------------------------------------------------------------
 *
 * fragment.c
 *	  Parsing a piece of SQL that the user has given as a string.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "parser/parser.h"

#include "read/fragment.h"

static void
move_position(void *arg)
{
	const ScFragment *fragment = arg;
	int position = geterrposition() - fragment->prefix_len;

	if (geterrposition() == 0)
		return;
	errposition(0);
	internalerrposition(
		Min(Max(position, 1), pg_mbstrlen(fragment->text) + 1));
	internalerrquery(fragment->text);
}

void
sc_fragment_begin(ScFragment *fragment, const char *prefix, const char *text,
				  const char *suffix)
{
	fragment->text = text;
	fragment->prefix_len = (int) strlen(prefix);
	fragment->pstate = make_parsestate(NULL);
	fragment->pstate->p_sourcetext = psprintf("%s%s%s", prefix, text, suffix);
	fragment->errors = (ErrorContextCallback){error_context_stack,
											  move_position, fragment};
	error_context_stack = &fragment->errors;
}

Node *
sc_fragment_parse(const ScFragment *fragment)
{
	List *statements = raw_parser(fragment->pstate->p_sourcetext,
								  RAW_PARSE_DEFAULT);

	if (list_length(statements) != 1)
		return NULL;
	return linitial_node(RawStmt, statements)->stmt;
}

void
sc_fragment_end(ScFragment *fragment)
{
	error_context_stack = fragment->errors.previous;
	free_parsestate(fragment->pstate);
}
