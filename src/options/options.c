/*-------------------------------------------------------------------------
 *
 * options.c
 *	  Resolving and validating the options of one COPY.
 *
 * We read every option ourselves, core's too.  But whatever this server's COPY
 * knows is validated by ProcessCopyOptions(), so that those errors are the
 * server's own.  We validate the rest: our own options, and core's options and
 * values that are newer than the server.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/copy.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"

#include "options/table.h"
#include "simdcopy.h"

/* An option's place in the table, or -1. */
static int
find_def(const char *name)
{
	for (int i = 0; i < sc_option_count; i++)
	{
		if (strcmp(sc_option_defs[i].name, name) == 0)
			return i;
	}
	return -1;
}

bool
sc_option_given(const ScOptions *options, const char *name)
{
	int index = find_def(name);

	Assert(index >= 0);
	return options->given[index] != NULL;
}

List *
sc_options_written(const ScOptions *options)
{
	List *written = list_copy(options->for_format);

	for (int i = 0; i < sc_option_count; i++)
	{
		if (options->given[i] != NULL)
			written = lappend(written, options->given[i]);
	}
	return written;
}

static bool
suits_direction(const ScOptions *options, const ScOptionDef *def)
{
	return (def->uses & (options->is_from ? SC_FOR_FROM : SC_FOR_TO)) != 0;
}

static bool
suits_format(const ScOptions *options, const ScOptionDef *def)
{
	return sc_format_takes(options->format, def->uses, options->is_from);
}

bool
sc_option_is_ours(DefElem *option, const ScFormat *format, bool is_from)
{
	int index = find_def(option->defname);
	const ScOptionDef *def;

	if (index < 0)
		return false;
	def = &sc_option_defs[index];
	return (def->is_cores == NULL || !def->is_cores(option)) &&
		   (def->uses & (is_from ? SC_FOR_FROM : SC_FOR_TO)) &&
		   sc_format_takes(format, def->uses, is_from);
}

/* Is it for this server's COPY to accept or refuse the option as written? */
static bool
is_cores(const ScOptions *options, const ScOptionDef *def, DefElem *option)
{
	if (options->accelerated)
		return true;

	/* Core is told that the format is text, and would judge by that. */
	if (options->format->core_name == NULL && !suits_format(options, def))
		return false;
	return def->is_cores != NULL && def->is_cores(option);
}

static void
tell_core(ScOptions *options, const DefElem *option, const char *value)
{
	options->for_core = lappend(
		options->for_core,
		makeDefElem(option->defname, (Node *) makeString(pstrdup(value)),
					option->location));
}

static void
tell_core_of_format(ScOptions *options, const DefElem *option)
{
	const char *name = options->format->core_name;

	tell_core(options, option, name != NULL ? name : "text");
}

/*
 * Core checks other options against the delimiter and the quote.  When it is
 * not told the real ones, it must not take its defaults for them.
 */
static void
tell_core_of_stand_in(ScOptions *options, const DefElem *option)
{
	if (strcmp(option->defname, "delimiter") == 0)
		tell_core(options, option, "\x01");
	else if (strcmp(option->defname, "quote") == 0 &&
			 options->format->core_name != NULL)
		tell_core(options, option, "\x02");
}

/* Could built-in COPY stand in for us, if it had to do without this option? */
static bool
is_dispensable(const ScOptions *before, const ScOptions *after,
			   const ScOptionDef *def)
{
	if (strcmp(def->name, "strict") == 0)
		return true;
	if (strcmp(def->name, "compression") == 0)
		return sc_codec(after->file.compression) == NULL;

	/*
	 * An option that spells out its default has changed nothing.  "before" is
	 * a byte copy, so even the padding can be compared.
	 */
	return memcmp((const char *) before, (const char *) after,
				  sizeof(ScOptions)) == 0;
}

static void
read_option(ScOptions *options, int index, DefElem *option)
{
	const ScOptionDef *def = &sc_option_defs[index];
	ScSetting setting = {def, option, options, (char *) options + def->offset};
	bool cores = is_cores(options, def, option);
	ScOptions before;
	bool good;

	memcpy(&before, options, sizeof(ScOptions));
	good = options->given[index] == NULL && suits_direction(options, def) &&
		   suits_format(options, def) && def->type->read(&setting);

	/* Core lets some pass that change nothing, like HEADER false in binary. */
	good |= cores && !suits_format(options, def) && def->is_cores != NULL;

	if (!cores && options->beyond_core == NULL &&
		!(good && is_dispensable(&before, options, def)))
		options->beyond_core = def->name;
	if (!good && options->refused == NULL)
		options->refused = option;
	if (options->given[index] == NULL)
		options->given[index] = option;

	if (cores)
		options->for_core = lappend(options->for_core, option);
	else
	{
		options->has_own = true;
		tell_core_of_stand_in(options, option);
	}
}

static void
resolve_dialect(ScOptions *options)
{
	ScDialect *dialect = &options->file.dialect;
	const char *delimiter = options->delimiter != NULL
								? options->delimiter
								: options->format->delimiter;

	dialect->terminator = '\n';
	dialect->counted = '\n';
	dialect->protection = options->format->protection;

	if (options->quote != NULL && options->quote[0] == '\0')
		dialect->protection = SC_PROTECT_NOTHING;
	if (dialect->protection == SC_PROTECT_QUOTES)
	{
		if (options->literal_quotes)
			dialect->protection = SC_PROTECT_LEADING_QUOTES;
		dialect->quote = options->quote != NULL ? options->quote[0] : '"';
		dialect->escape = options->escape != NULL ? options->escape[0]
												  : dialect->quote;
	}

	options->file.detect_delimiter = pg_strcasecmp(delimiter, "auto") == 0;
	if (!options->file.detect_delimiter)
	{
		dialect->delimiter_len = (uint32) strnlen(delimiter, SC_MAX_DELIMITER);
		memcpy(dialect->delimiter, delimiter, dialect->delimiter_len);
	}
}

/* Fill in what follows from the options taken together. */
static void
resolve_implications(ScOptions *options)
{
	ScFileSpec *file = &options->file;

	resolve_dialect(options);
	if (!sc_option_given(options, "parallel"))
		options->threads = Min(sc_parallel, sc_max_parallel);
	if (file->strict && !sc_option_given(options, "compression"))
		file->compression = SC_COMPRESSION_NONE;
	file->any_headers = !file->match_by_name &&
						sc_option_given(options, "match_by");
	if (file->match_by_name && !sc_option_given(options, "header"))
		file->header_lines = 1;
	file->keep_repeated_header = !file->skip_repeated_header &&
								 sc_option_given(options,
												 "skip_repeated_header");
	file->quotes_anywhere = !options->literal_quotes &&
							sc_option_given(options, "stray_quotes");

	/* Under ON_ERROR, core loads such a file too, and its rows are the law. */
	file->spelling.forgiving = !file->strict &&
							   sc_format_takes(options->format, SC_FOR_TEXTUAL,
											   true) &&
							   options->read.on_error == SC_ON_ERROR_STOP;

	file->binary = options->format->definition->binary;
	options->read.format = options->format->definition;
	options->read.format_options = options->for_format;
	options->read.syntax = options->format->syntax;
	options->read.file = file;
	options->read.kernel = sc_kernel;
	options->read.threads = options->threads;
	if (options->load.on_conflict == SC_ON_CONFLICT_ERROR)
		options->read.duplicate_hint =
			"Use the option on_conflict nothing to leave such rows out, or on_conflict update to let them replace the earlier ones.";
	options->load.threads = options->threads;

	/* Core takes REJECT_LIMIT only with ON_ERROR, and we with a table too. */
	if (options->load.rejects_table != NULL)
		options->for_core =
			list_delete_ptr(options->for_core,
							options->given[find_def("reject_limit")]);
}

ScOptions *
sc_options_resolve(List *written, const ScFormat *format, bool is_from,
				   bool accelerated)
{
	ScOptions *options = palloc0(sizeof(ScOptions));

	options->format = format;
	options->is_from = is_from;
	options->accelerated = accelerated;
	options->threads = 1;
	options->file.encoding = -1;
	options->file.strict = accelerated;
	options->file.null_string = format->null_string;
	options->load.record_conflicts = true;

	/* Core judges the other options by this one, so it must have one. */
	if (!accelerated && sc_format_option(written) == NULL)
		tell_core_of_format(options, makeDefElem("format", NULL, -1));
	if (format->core_name == NULL)
		options->beyond_core = "format";

	for (int i = 0; i < list_length(written); i++)
	{
		DefElem *option = list_nth(written, i);
		int index = find_def(option->defname);

		if (strcmp(option->defname, "format") == 0)
			tell_core_of_format(options, option);
		else if (sc_format_declares(format, is_from, option->defname))
			options->for_format = lappend(options->for_format, option);
		else if (index >= 0)
			read_option(options, index, option);
		else if (sc_format_declares(format, !is_from, option->defname))
			options->refused = option;
		else
			options->for_core = lappend(options->for_core, option);
	}
	resolve_implications(options);
	return options;
}

/* Say why read_option() could not accept an option. */
static void
refuse_option(const ScOptions *options, DefElem *option, ParseState *pstate)
{
	int index = find_def(option->defname);
	const ScOptionDef *def;

	if (index >= 0 && options->given[index] != option)
		errorConflictingDefElem(option, pstate);

	if (sc_format_declares(options->format, !options->is_from,
						   option->defname) ||
		!suits_direction(options, &sc_option_defs[index]))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("COPY option \"%s\" cannot be used with COPY %s",
					   option->defname, options->is_from ? "FROM" : "TO"),
				parser_errposition(pstate, option->location));

	def = &sc_option_defs[index];
	if (!suits_format(options, def) && (def->uses & SC_FOR_CSV) &&
		options->format->has_dialect)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("COPY option \"%s\" requires CSV mode", def->name),
				errhint("Use format simd_csv."),
				parser_errposition(pstate, option->location));
	if (!suits_format(options, def))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("COPY option \"%s\" cannot be used with format %s",
					   def->name, options->format->name),
				parser_errposition(pstate, option->location));

	if (def->type->complain != NULL)
		def->type->complain(option);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for COPY option \"%s\"", def->name),
			def->type == &sc_choice_option || def->type == &sc_switch_option
				? errhint("Use one of: %s.", def->values)
				: errhint("Use a value such as %s.", def->values),
			parser_errposition(pstate, option->location));
}

static void
check_direction(const ScOptions *options)
{
	const SimdcopyFormat *definition = options->format->definition;

	if (options->is_from ? definition->from == NULL : definition->to == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("COPY format \"%s\" cannot be used with COPY %s",
					   definition->name, options->is_from ? "FROM" : "TO"));
}

static void
check_declared_options(const ScOptions *options, ParseState *pstate)
{
	const SimdcopyFormat *definition = options->format->definition;

	for (int i = 0; i < list_length(options->for_format); i++)
	{
		DefElem *option = list_nth(options->for_format, i);

		for (int j = 0; j < i; j++)
		{
			DefElem *earlier = list_nth(options->for_format, j);

			if (strcmp(earlier->defname, option->defname) == 0)
				errorConflictingDefElem(option, pstate);
		}
	}
	if (definition->check_options != NULL)
		definition->check_options(options->for_format, options->is_from);
}

void
sc_options_validate(const ScOptions *options, ParseState *pstate)
{
	check_direction(options);
	ProcessCopyOptions(pstate, NULL, options->is_from, options->for_core);
	if (options->refused != NULL)
		refuse_option(options, options->refused, pstate);
	sc_options_check_together(options);
	check_declared_options(options, pstate);
}
