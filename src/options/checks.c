/*-------------------------------------------------------------------------
 *
 * checks.c
 *	  Whether options that are each valid can be used together.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat/input.h"
#include "options/table.h"
#include "syntax/delimited/delimited.h"
#include "syntax/delimited/footer.h"

static void
refuse(const char *message)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("%s", message));
}

static void
refuse_combination(const char *option, const char *other)
{
	refuse(psprintf("COPY option %s cannot be used with %s", option, other));
}

static void
check_bad_row_options(const ScOptions *options)
{
	const ScReadSpec *read = &options->read;
	bool has_rejects = options->load.rejects_table != NULL;

	if (read->reject_limit > 0 && !has_rejects &&
		read->on_error != SC_ON_ERROR_IGNORE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg(
					"COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE"),
				errhint("It can also be used with rejects_table."));
	if (has_rejects && sc_option_given(options, "on_error") &&
		read->on_error == SC_ON_ERROR_STOP)
		refuse_combination("rejects_table", "ON_ERROR stop");
}

static void
check_conflict_options(const ScLoadSpec *load)
{
	if (load->conflict_key != NIL && load->on_conflict == SC_ON_CONFLICT_ERROR)
		refuse(
			"COPY option conflict_key requires on_conflict nothing or update");
	if (load->update_where != NULL &&
		load->on_conflict != SC_ON_CONFLICT_UPDATE)
		refuse("COPY option update_where requires on_conflict update");
}

static void
check_header_options(const ScOptions *options)
{
	const ScFileSpec *file = &options->file;

	if (file->match_by_name && file->header_match)
		refuse_combination("match_by 'name'", "HEADER match");
	if (file->match_by_name && file->header_lines == 0)
		refuse_combination("match_by 'name'", "HEADER false");
	if (file->require_columns && !file->match_by_name &&
		!options->format->self_describing)
		refuse("COPY option require_columns requires match_by 'name'");
	if (file->skip_repeated_header && file->header_lines == 0 &&
		!options->create_table)
		refuse("COPY option skip_repeated_header requires HEADER");
	if (file->footer_lines < 0 || file->footer_lines > SC_MAX_FOOTER_LINES)
		refuse("COPY skip_footer must be from 0 to " CppAsString2(
			SC_MAX_FOOTER_LINES));
}

/* A whole document has no fields that could be spelled or be absent. */
static void
check_document_options(const ScOptions *options)
{
	if (options->file.document_column == NULL)
		return;

	for (int i = 0; i < sc_option_count; i++)
	{
		if (options->given[i] != NULL &&
			(sc_option_defs[i].uses & SC_FOR_SPELLED))
			refuse_combination(sc_option_defs[i].name, "document_column");
	}
}

static void
check_dialect_options(const ScOptions *options)
{
	const ScFileSpec *file = &options->file;

	if (file->dialect.protection == SC_PROTECT_NOTHING &&
		(options->escape != NULL || sc_option_given(options, "force_quote")))
		refuse(
			"COPY ESCAPE and FORCE_QUOTE cannot be used with an empty quote");

	if (file->detect_delimiter && !options->is_from)
		refuse("COPY delimiter 'auto' cannot be used with COPY TO");
	if (options->delimiter != NULL &&
		strlen(options->delimiter) > SC_MAX_DELIMITER)
		refuse("COPY delimiter cannot be longer than " CppAsString2(
			SC_MAX_DELIMITER) " bytes");

	if (file->backslash_escapes && options->escape != NULL)
		refuse_combination("backslash_escapes", "ESCAPE");

	/* Core has checked a dialect that is made of its own options alone. */
	if (options->has_own)
		sc_delimited_check(file, &file->dialect);
}

static bool
is_line_ending(char c)
{
	return c == '\r' || c == '\n';
}

const char *
sc_options_need_core(const ScOptions *options)
{
	const ScDialect *dialect = &options->file.dialect;

	if (is_line_ending(dialect->quote) || is_line_ending(dialect->escape) ||
		(options->escape != NULL && dialect->delimiter_len == 1 &&
		 dialect->escape == dialect->delimiter[0]))
		return "the quote or escape is a line ending or the delimiter";

	/* Where CSV has an end marker, core sees \. before it sees a quote. */
	if (dialect->quote == '\\' && options->is_from && SC_OLD_END_MARKER)
		return "the quote is a backslash, which also starts the end marker";
	return NULL;
}

void
sc_options_check_together(const ScOptions *options)
{
	check_bad_row_options(options);
	check_conflict_options(&options->load);
	check_header_options(options);
	check_document_options(options);
	sc_spelling_check(&options->file.spelling);
	if (options->format->has_dialect)
		check_dialect_options(options);
	else if (options->file.newline != NULL)
		refuse_combination("newline", psprintf("COPY FROM in format %s",
											   options->format->name));
}
