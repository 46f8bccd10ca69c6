/*-------------------------------------------------------------------------
 *
 * types.c
 *	  Reading the value of an option, without raising errors.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "compat/input.h"
#include "options/table.h"
#include "simdcopy.h"

const char *
sc_option_word(DefElem *option)
{
	return option->arg == NULL ? "" : defGetString(option);
}

/* These are the spellings that defGetBoolean() takes. */
static bool
get_bool(DefElem *option, bool *value)
{
	const char *word = sc_option_word(option);

	if (option->arg != NULL && IsA(option->arg, Integer))
	{
		*value = intVal(option->arg) == 1;
		return *value || intVal(option->arg) == 0;
	}
	*value = option->arg == NULL || pg_strcasecmp(word, "true") == 0 ||
			 pg_strcasecmp(word, "on") == 0;
	return *value || pg_strcasecmp(word, "false") == 0 ||
		   pg_strcasecmp(word, "off") == 0;
}

static bool
read_bool(const ScSetting *setting)
{
	return get_bool(setting->option, setting->member);
}

/* The place of the option's word in its list of values, or -1. */
static int
find_choice(const ScSetting *setting)
{
	const char *word = sc_option_word(setting->option);
	const char *choice = setting->def->values;

	for (int i = 0; *choice != '\0'; i++)
	{
		size_t len = strcspn(choice, ",");

		if (strlen(word) == len && pg_strncasecmp(word, choice, len) == 0)
			return i;
		choice += len + strspn(choice + len, ", ");
	}
	return -1;
}

static bool
read_choice(const ScSetting *setting)
{
	int choice = find_choice(setting);

	*(int *) setting->member = Max(choice, 0);
	return choice >= 0;
}

static bool
read_switch(const ScSetting *setting)
{
	int choice = find_choice(setting);

	*(bool *) setting->member = choice == 1;
	return choice >= 0;
}

static bool
read_string(const ScSetting *setting)
{
	if (setting->option->arg == NULL)
		return false;
	*(const char **) setting->member = defGetString(setting->option);
	return true;
}

static bool
read_strings(const ScSetting *setting)
{
	Node *arg = setting->option->arg;

	if (arg == NULL || !(IsA(arg, List) || IsA(arg, String)))
		return false;
	*(List **) setting->member = IsA(arg, List) ? (List *) arg
												: list_make1(arg);
	return true;
}

static bool
read_int(const ScSetting *setting)
{
	Node *arg = setting->option->arg;

	if (arg == NULL || !IsA(arg, Integer))
		return false;
	*(int *) setting->member = intVal(arg);
	return true;
}

static bool
get_positive(DefElem *option, int64 *value)
{
	return sc_parse_int64(sc_option_word(option), value) && *value > 0;
}

static bool
read_limit(const ScSetting *setting)
{
	return get_positive(setting->option, setting->member);
}

static bool
read_size(const ScSetting *setting)
{
	double bytes;

	if (!parse_real(sc_option_word(setting->option), &bytes, GUC_UNIT_BYTE,
					NULL) ||
		bytes < 1 || !FLOAT8_FITS_IN_INT64(bytes))
		return false;
	*(int64 *) setting->member = (int64) bytes;
	return true;
}

static bool
read_columns(const ScSetting *setting)
{
	ScColumnNames *columns = setting->member;
	Node *arg = setting->option->arg;

	columns->all = arg != NULL && IsA(arg, A_Star);
	columns->names = arg != NULL && IsA(arg, List) ? (List *) arg : NIL;
	return columns->all || columns->names != NIL;
}

static bool
read_encoding(const ScSetting *setting)
{
	int encoding = pg_char_to_encoding(sc_option_word(setting->option));

	*(int *) setting->member = encoding;
	return encoding >= 0;
}

static bool
read_header(const ScSetting *setting)
{
	ScFileSpec *file = &setting->options->file;
	const char *word = sc_option_word(setting->option);
	bool wanted;
	int64 lines;

	file->header_match = pg_strcasecmp(word, "match") == 0;
	if (file->header_match)
		lines = 1;
	else if (get_bool(setting->option, &wanted))
		lines = wanted;
	else if (!sc_parse_int64(word, &lines) || lines < 0 ||
			 (lines > 1 && !setting->options->is_from))
		return false;

	file->header_lines = (int) Min(lines, PG_INT32_MAX);
	return true;
}

/* Output has only the two usual line endings, but input may have any. */
static bool
read_newline(const ScSetting *setting)
{
	ScOptions *options = setting->options;
	const char *word = sc_option_word(setting->option);

	if (pg_strcasecmp(word, "lf") == 0)
		word = "\n";
	else if (pg_strcasecmp(word, "crlf") == 0)
		word = "\r\n";
	else if (pg_strcasecmp(word, "cr") == 0)
		word = "\r";

	if (options->is_from)
	{
		options->file.newline = word;
		return word[0] != '\0';
	}
	options->crlf = strcmp(word, "\r\n") == 0;
	return options->crlf || strcmp(word, "\n") == 0;
}

static bool
read_parallel(const ScSetting *setting)
{
	int64 threads;

	if (!get_positive(setting->option, &threads))
		return false;
	*(int *) setting->member = (int) Min(threads, sc_max_parallel);
	return true;
}

static bool
read_nothing(const ScSetting *setting)
{
	return true;
}

static void
require_bool(DefElem *option)
{
	(void) defGetBoolean(option);
}

static void
require_string(DefElem *option)
{
	(void) defGetString(option);
}

static void
require_int(DefElem *option)
{
	(void) defGetInt32(option);
}

static void
require_int64(DefElem *option)
{
	if (option->arg != NULL && IsA(option->arg, String))
		(void) pg_strtoint64(strVal(option->arg));
	else
		(void) defGetInt64(option);
}

const ScOptionType sc_bool_option = {read_bool, require_bool};
const ScOptionType sc_choice_option = {read_choice, require_string};
const ScOptionType sc_switch_option = {read_switch, require_string};
const ScOptionType sc_string_option = {read_string, require_string};
const ScOptionType sc_strings_option = {read_strings, NULL};
const ScOptionType sc_int_option = {read_int, require_int};
const ScOptionType sc_limit_option = {read_limit, require_int64};
const ScOptionType sc_size_option = {read_size, require_string};
const ScOptionType sc_columns_option = {read_columns, NULL};
const ScOptionType sc_encoding_option = {read_encoding, require_string};
const ScOptionType sc_header_option = {read_header, NULL};
const ScOptionType sc_newline_option = {read_newline, require_string};
const ScOptionType sc_parallel_option = {read_parallel, require_int64};
const ScOptionType sc_unread_option = {read_nothing, NULL};
