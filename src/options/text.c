/*-------------------------------------------------------------------------
 *
 * text.c
 *	  Options that are given to a function as text.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "options/text.h"
#include "read/fragment.h"

static List *
parse_options(ScFragment *fragment)
{
	CopyStmt *stmt = (CopyStmt *) sc_fragment_parse(fragment);

	if (stmt == NULL || stmt->whereClause != NULL)
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("the text is not a list of COPY options"),
			errhint(
				"Write what would stand between COPY's parentheses, such as 'format simd_csv, header'."));
	return stmt->options;
}

/* No built-in COPY can stand in for a function, so its names mean ours. */
static const ScFormat *
find_format(List *written, const char *name)
{
	const ScFormat *format;

	for (int i = 0; i < list_length(written); i++)
	{
		DefElem *option = list_nth(written, i);

		if (strcmp(option->defname, "format") == 0)
			name = defGetString(option);
	}

	format = sc_format_named(name);
	if (format == NULL)
		format = sc_format_named(psprintf("simd_%s", name));
	if (format == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("COPY format \"%s\" not recognized", name),
				errhint("%s", sc_format_hint()));
	return format;
}

ScOptions *
sc_options_from_text(const char *text, const char *format)
{
	ScFragment fragment;
	List *written = NIL;
	ScOptions *options;

	/* The line break ends any comment in the text. */
	sc_fragment_begin(&fragment, "COPY t FROM STDIN (", text, "\n)");
	if (text[strspn(text, " \t\r\n")] != '\0')
		written = parse_options(&fragment);
	options = sc_options_resolve(written, find_format(written, format), true,
								 false);
	sc_options_validate(options, fragment.pstate);
	sc_fragment_end(&fragment);
	return options;
}

void
sc_require_file_rights(void)
{
	if (!has_privs_of_role(GetUserId(), ROLE_PG_READ_SERVER_FILES))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied to read a file"),
			errdetail(
				"Only roles with privileges of the \"pg_read_server_files\" role may read the server's files."),
			errhint("Anyone may pass the content of a file as bytea."));
}
