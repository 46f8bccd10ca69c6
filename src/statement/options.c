/*-------------------------------------------------------------------------
 *
 * options.c
 *	  The options of one COPY, core's and ours.
 *
 * Whatever this server's COPY knows is validated by ProcessCopyOptions(), so
 * that its errors are the server's.  We validate the rest: our own options,
 * and core's options and values that are newer than the server.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"

#include "simdcopy.h"
#include "statement/dialect.h"
#include "statement/options.h"

#define FOR_FROM 0x01
#define FOR_TO 0x02
#define FOR_BOTH (FOR_FROM | FOR_TO)
#define CSV_ONLY 0x04

typedef struct OptionSpec OptionSpec;

/* An option as written, and the member of ScOptions that it sets. */
typedef struct Setting
{
	const OptionSpec *spec;
	DefElem *option;
	ScOptions *options;
	ParseState *pstate;
	void *member;
} Setting;

struct OptionSpec
{
	const char *name;
	int uses;
	void (*read)(const Setting *setting);
	size_t offset;
	const char *choices; /* for read_choice(), in the order of the enum */
};

DefElem *
sc_option_find(List *options, const char *name)
{
	for (int i = 0; i < list_length(options); i++)
	{
		DefElem *option = list_nth(options, i);

		if (strcmp(option->defname, name) == 0)
			return option;
	}
	return NULL;
}

const char *
sc_option_word(DefElem *option)
{
	return option->arg == NULL ? NULL : defGetString(option);
}

static void
invalid_value(const Setting *setting, const char *expected)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for COPY option \"%s\"",
				   setting->spec->name),
			errhint("Use %s.", expected),
			parser_errposition(setting->pstate, setting->option->location));
}

static void
read_bool(const Setting *setting)
{
	*(bool *) setting->member = defGetBoolean(setting->option);
}

static void
read_string(const Setting *setting)
{
	*(char **) setting->member = defGetString(setting->option);
}

static void
read_int(const Setting *setting)
{
	*(int *) setting->member = defGetInt32(setting->option);
}

static int
find_choice(const Setting *setting)
{
	const char *word = defGetString(setting->option);
	const char *choice = setting->spec->choices;

	for (int i = 0; *choice != '\0'; i++)
	{
		size_t len = strcspn(choice, ",");

		if (strlen(word) == len && pg_strncasecmp(word, choice, len) == 0)
			return i;
		choice += len + strspn(choice + len, ", ");
	}
	invalid_value(setting, psprintf("one of: %s", setting->spec->choices));
	pg_unreachable();
}

static void
read_choice(const Setting *setting)
{
	*(int *) setting->member = find_choice(setting);
}

/* Two choices, for false and true. */
static void
read_switch(const Setting *setting)
{
	*(bool *) setting->member = find_choice(setting) == 1;
}

static int64
get_positive(const Setting *setting)
{
	DefElem *option = setting->option;
	int64 value = option->arg != NULL && IsA(option->arg, String)
					  ? pg_strtoint64(strVal(option->arg))
					  : defGetInt64(option);

	if (value <= 0)
		invalid_value(setting, "a number greater than zero");
	return value;
}

static void
read_reject_limit(const Setting *setting)
{
	setting->options->reject_limit = get_positive(setting);
}

static void
read_parallel(const Setting *setting)
{
	int64 threads = get_positive(setting);

	setting->options->threads = (int) Min(threads, sc_max_parallel);
}

/* The number of lines in "HEADER n", if it is not one that core takes. */
static bool
is_line_count(DefElem *option)
{
	const char *word = sc_option_word(option);

	return word != NULL && strspn(word, "-0123456789") == strlen(word) &&
		   word[0] != '\0' && strcmp(word, "0") != 0 && strcmp(word, "1") != 0;
}

static void
read_header(const Setting *setting)
{
	int64 lines;

	if (!is_line_count(setting->option))
		return;

	lines = get_positive(setting);
	if (!setting->options->is_from)
		invalid_value(setting, "true or false with COPY TO");
	setting->options->header_lines = (int) Min(lines, PG_INT32_MAX);
}

/* A list of columns is core's to read. */
static void
read_star(const Setting *setting)
{
	*(bool *) setting->member = IsA(setting->option->arg, A_Star);
}

static void
read_null_values(const Setting *setting)
{
	Node *arg = setting->option->arg;
	List *words;

	if (arg == NULL || !(IsA(arg, List) || IsA(arg, String)))
		invalid_value(setting, "a list of strings, such as ('NA', 'n/a')");

	words = IsA(arg, List) ? (List *) arg : list_make1(arg);
	for (int i = 0; i < list_length(words); i++)
		setting->options->null_values = lappend(setting->options->null_values,
												strVal(list_nth(words, i)));
}

#define AT(member) offsetof(ScOptions, member)

static const OptionSpec specs[] = {
	/* Core's, but not in every version or not with every value */
	{"default", FOR_FROM, read_string, AT(default_print), NULL},
	{"delimiter", FOR_BOTH, read_string, AT(delimiter), NULL},
	{"force_not_null", FOR_FROM | CSV_ONLY, read_star, AT(force_notnull_all),
	 NULL},
	{"force_null", FOR_FROM | CSV_ONLY, read_star, AT(force_null_all), NULL},
	{"header", FOR_BOTH, read_header, 0, NULL},
	{"log_verbosity", FOR_BOTH, read_choice, AT(verbosity),
	 "default, silent, verbose"},
	{"on_error", FOR_FROM, read_choice, AT(on_error),
	 "stop, ignore, set_null"},
	{"quote", FOR_BOTH | CSV_ONLY, read_string, AT(quote), NULL},
	{"reject_limit", FOR_FROM, read_reject_limit, 0, NULL},

	/* Ours */
	{"bom", FOR_TO, read_bool, AT(bom), NULL},
	{"compression", FOR_BOTH, read_choice, AT(compression),
	 "auto, none, lz4, zstd, gzip"},
	{"compression_level", FOR_TO, read_int, AT(compression_level), NULL},
	{"date_format", FOR_FROM, read_string, AT(spelling.date_format), NULL},
	{"decimal_separator", FOR_FROM, read_string,
	 AT(spelling.decimal_separator), NULL},
	{"escape_formulas", FOR_TO, read_bool, AT(escape_formulas), NULL},
	{"ignore_extra", FOR_FROM, read_bool, AT(ignore_extra), NULL},
	{"match_by", FOR_FROM, read_switch, AT(match_by_name), "position, name"},
	{"newline", FOR_TO, read_switch, AT(crlf), "lf, crlf"},
	{"null_padding", FOR_FROM, read_bool, AT(null_padding), NULL},
	{"null_values", FOR_FROM, read_null_values, 0, NULL},
	{"on_conflict", FOR_FROM, read_switch, AT(skip_conflicts),
	 "error, nothing"},
	{"parallel", FOR_BOTH, read_parallel, 0, NULL},
	{"rejects_table", FOR_FROM, read_string, AT(rejects_table), NULL},
	{"skip_empty_rows", FOR_FROM, read_bool, AT(skip_empty_rows), NULL},
	{"stray_quotes", FOR_FROM | CSV_ONLY, read_switch, AT(literal_quotes),
	 "quote, literal"},
	{"strict", FOR_BOTH, read_bool, AT(strict), NULL},
	{"thousands_separator", FOR_FROM, read_string,
	 AT(spelling.thousands_separator), NULL},
	{"timestamp_format", FOR_FROM, read_string, AT(spelling.timestamp_format),
	 NULL},
	{"trim", FOR_FROM, read_bool, AT(dialect.trim), NULL},
};

static const OptionSpec *
find_spec(const char *name)
{
	for (size_t i = 0; i < lengthof(specs); i++)
	{
		if (strcmp(specs[i].name, name) == 0)
			return &specs[i];
	}
	return NULL;
}

/* Is it for this server's COPY to accept or refuse the option as written? */
static bool
is_for_core(DefElem *option, List *all)
{
	const char *name = option->defname;
	const char *word;

	if (find_spec(name) == NULL)
		return true;
	word = sc_option_word(option);
	if (word == NULL)
		word = "";

	if (strcmp(name, "delimiter") == 0)
		return strlen(word) <= 1;
	if (strcmp(name, "quote") == 0)
		return option->arg == NULL || word[0] != '\0';
	if (strcmp(name, "header") == 0)
		return !is_line_count(option);
	if (strcmp(name, "force_null") == 0 || strcmp(name, "force_not_null") == 0)
		return SC_CORE_HAS_ON_ERROR || option->arg == NULL ||
			   !IsA(option->arg, A_Star);
	if (strcmp(name, "default") == 0)
		return SC_CORE_HAS_DEFAULT;
	if (strcmp(name, "on_error") == 0)
		return SC_CORE_HAS_ON_ERROR && pg_strcasecmp(word, "set_null") != 0;
	if (strcmp(name, "log_verbosity") == 0)
		return pg_strcasecmp(word, "silent") == 0 ? SC_CORE_HAS_REJECT_LIMIT
												  : SC_CORE_HAS_ON_ERROR;
	if (strcmp(name, "reject_limit") == 0)
		return SC_CORE_HAS_REJECT_LIMIT &&
			   sc_option_find(all, "rejects_table") == NULL;
	return false;
}

static DefElem *
with_value(const DefElem *option, const char *value)
{
	return makeDefElem(option->defname, (Node *) makeString(pstrdup(value)),
					   option->location);
}

ScOptions *
sc_options_sort(const CopyStmt *stmt, const ScFormat *format, bool accelerated)
{
	ScOptions *options = palloc0(sizeof(ScOptions));

	options->is_from = stmt->is_from;
	options->csv = format->csv;
	options->accelerated = accelerated;
	options->written = stmt->options;

	for (int i = 0; i < list_length(stmt->options); i++)
	{
		DefElem *option = list_nth(stmt->options, i);
		const char *name = option->defname;

		if (strcmp(name, "format") == 0)
			option = with_value(option, format->core_name);
		else if (!accelerated && !is_for_core(option, stmt->options))
		{
			options->for_us = lappend(options->for_us, option);

			/* Keep core from checking other options against its default. */
			if (strcmp(name, "delimiter") == 0)
				option = with_value(option, "\x01");
			else if (strcmp(name, "quote") == 0)
				option = with_value(option, "\x02");
			else
				continue;
		}
		options->for_core = lappend(options->for_core, option);
	}
	return options;
}

bool
sc_options_are_strict(const ScOptions *options)
{
	DefElem *strict = sc_option_find(options->for_us, "strict");

	return options->accelerated || (strict != NULL && defGetBoolean(strict));
}

static void
check_use(const Setting *setting)
{
	const ScOptions *options = setting->options;
	const char *name = setting->spec->name;
	int uses = setting->spec->uses;

	if (!(uses & (options->is_from ? FOR_FROM : FOR_TO)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("COPY option \"%s\" cannot be used with COPY %s", name,
					   options->is_from ? "FROM" : "TO"),
				parser_errposition(setting->pstate,
								   setting->option->location));
	if ((uses & CSV_ONLY) && !options->csv)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("COPY option \"%s\" requires CSV mode", name),
				errhint("Use format simd_csv."),
				parser_errposition(setting->pstate,
								   setting->option->location));
}

static void
read_options(ScOptions *options, ParseState *pstate)
{
	for (int i = 0; i < list_length(options->written); i++)
	{
		Setting setting = {.options = options, .pstate = pstate};

		setting.option = list_nth(options->written, i);
		setting.spec = find_spec(setting.option->defname);
		if (setting.spec == NULL)
			continue;
		setting.member = (char *) options + setting.spec->offset;

		if (sc_option_find(options->written, setting.spec->name) !=
			setting.option)
			errorConflictingDefElem(setting.option, pstate);
		if (list_member_ptr(options->for_us, setting.option))
			check_use(&setting);
		setting.spec->read(&setting);
	}
}

static void
refuse_combination(const char *option, const char *other)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("COPY option %s cannot be used with %s", option, other));
}

static void
check_combinations(const ScOptions *options)
{
	bool on_error_given = sc_option_find(options->written, "on_error") != NULL;
	bool header_given = sc_option_find(options->written, "header") != NULL;

	if (options->reject_limit > 0 && options->rejects_table == NULL &&
		options->on_error != SC_ON_ERROR_IGNORE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg(
					"COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE"),
				errhint("It can also be used with rejects_table."));
	if (options->rejects_table != NULL && on_error_given &&
		options->on_error == SC_ON_ERROR_STOP)
		refuse_combination("rejects_table", "ON_ERROR stop");
	if (options->match_by_name && options->header_match)
		refuse_combination("match_by 'name'", "HEADER match");
	if (options->match_by_name && header_given && options->header_lines == 0)
		refuse_combination("match_by 'name'", "HEADER false");
	sc_spelling_check(&options->spelling);
}

void
sc_options_resolve(ScOptions *options, ParseState *pstate)
{
	ProcessCopyOptions(pstate, &options->core, options->is_from,
					   options->for_core);

	options->strict = options->accelerated;
	options->threads = Min(sc_parallel, sc_max_parallel);
	options->header_lines = options->core.header_line != COPY_HEADER_FALSE;
	options->header_match = options->core.header_line == COPY_HEADER_MATCH;
	read_options(options, pstate);
	check_combinations(options);
	sc_dialect_resolve(options);

	options->compression_level_given =
		sc_option_find(options->for_us, "compression_level") != NULL;
	if (options->strict &&
		sc_option_find(options->for_us, "compression") == NULL)
		options->compression = SC_COMPRESSION_NONE;
	if (options->match_by_name)
		options->header_lines = Max(options->header_lines, 1);
}
