/*-------------------------------------------------------------------------
 *
 * table.c
 *	  Every option that our formats take.
 *
 * The privilege tests read this table from this file, so each option is tried
 * against them as soon as it is added.  Keep an entry to one line.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "options/table.h"

static bool
always(DefElem *option)
{
	return true;
}

static bool
core_has_default(DefElem *option)
{
	return SC_CORE_HAS_DEFAULT;
}

static bool
core_has_reject_limit(DefElem *option)
{
	return SC_CORE_HAS_REJECT_LIMIT;
}

static bool
core_has_delimiter(DefElem *option)
{
	return strlen(sc_option_word(option)) <= 1;
}

static bool
core_has_quote(DefElem *option)
{
	return option->arg == NULL || sc_option_word(option)[0] != '\0';
}

static bool
core_has_header(DefElem *option)
{
	const char *word = sc_option_word(option);
	bool is_count = word[0] != '\0' &&
					strspn(word, "-0123456789") == strlen(word);

	return SC_CORE_HAS_HEADER_COUNT || !is_count || strcmp(word, "0") == 0 ||
		   strcmp(word, "1") == 0;
}

static bool
core_has_columns(DefElem *option)
{
	return SC_CORE_HAS_ON_ERROR || option->arg == NULL ||
		   !IsA(option->arg, A_Star);
}

static bool
core_has_on_error(DefElem *option)
{
	return pg_strcasecmp(sc_option_word(option), "set_null") == 0
			   ? SC_CORE_HAS_SET_NULL
			   : SC_CORE_HAS_ON_ERROR;
}

static bool
core_has_verbosity(DefElem *option)
{
	return pg_strcasecmp(sc_option_word(option), "silent") == 0
			   ? SC_CORE_HAS_REJECT_LIMIT
			   : SC_CORE_HAS_ON_ERROR;
}

#define FROM SC_FOR_FROM
#define TO SC_FOR_TO
#define BOTH (FROM | TO)
#define ANY SC_FOR_ANY
#define ENCODED SC_FOR_ENCODED
#define TEXTUAL SC_FOR_TEXTUAL
#define SPELLED SC_FOR_SPELLED
#define DELIMITED SC_FOR_DELIMITED
#define CSV SC_FOR_CSV
#define JSONL SC_FOR_JSONL

#define AS(type, member) &sc_##type##_option, offsetof(ScOptions, member)

/* clang-format off */
const ScOptionDef sc_option_defs[] = {
	/* Core's, though not in every version or with every value */
	{"convert_selectively", FROM | DELIMITED, AS(unread, format), "(a)", always},
	{"default", FROM | DELIMITED, AS(string, file.default_string), "'DEFAULT'", core_has_default},
	{"delimiter", BOTH | DELIMITED, AS(string, delimiter), "',', '||', 'auto'", core_has_delimiter},
	{"encoding", BOTH | ENCODED, AS(encoding, file.encoding), "'UTF8', 'WIN1252'", always},
	{"escape", BOTH | CSV, AS(string, escape), "'\"', '\\'", always},
	{"force_not_null", FROM | CSV, AS(columns, file.force_not_null), "(a), *", core_has_columns},
	{"force_null", FROM | CSV, AS(columns, file.force_null), "(a), *", core_has_columns},
	{"force_quote", TO | CSV, AS(columns, force_quote), "(a), *", always},
	{"freeze", BOTH | ANY, AS(bool, load.freeze), NULL, always},
	{"header", BOTH | DELIMITED, AS(header, file.header_lines), "false, true, match, 2", core_has_header},
	{"log_verbosity", BOTH | ANY, AS(choice, read.verbosity), "default, silent, verbose", core_has_verbosity},
	{"null", BOTH | DELIMITED, AS(string, file.null_string), "'', 'NULL'", always},
	{"on_error", FROM | TEXTUAL, AS(choice, read.on_error), "stop, ignore, set_null", core_has_on_error},
	{"quote", BOTH | CSV, AS(string, quote), "'\"', ''", core_has_quote},
	{"reject_limit", FROM | ANY, AS(limit, read.reject_limit), "100", core_has_reject_limit},

	/* Ours */
	{"backslash_escapes", FROM | CSV, AS(bool, file.backslash_escapes), NULL, NULL},
	{"bom", TO | TEXTUAL, AS(bool, bom), NULL, NULL},
	{"comment", FROM | DELIMITED, AS(string, file.comment), "'#', '--'", NULL},
	{"compression", BOTH | ANY, AS(choice, file.compression), "auto, none, lz4, zstd, gzip", NULL},
	{"compression_level", TO | ANY, AS(int, compression_level), "1", NULL},
	{"conflict_key", FROM | ANY, AS(strings, load.conflict_key), "(a)", NULL},
	{"create_table", FROM | TEXTUAL, AS(bool, create_table), NULL, NULL},
	{"date_format", BOTH | SPELLED, AS(string, file.spelling.date_format), "'DD/MM/YYYY'", NULL},
	{"decimal_separator", BOTH | SPELLED, AS(string, file.spelling.decimal_separator), "'.', ','", NULL},
	{"document_column", BOTH | JSONL, AS(string, file.document_column), "'body'", NULL},
	{"escape_formulas", TO | DELIMITED, AS(bool, escape_formulas), NULL, NULL},
	{"file_size", TO | ANY, AS(size, file_size), "'256MB', '1GB'", NULL},
	{"files_table", FROM | ANY, AS(string, load.files_table), "'loaded_files'", NULL},
	{"ignore_extra", FROM | DELIMITED, AS(bool, file.ignore_extra), NULL, NULL},
	{"invalid_bytes", FROM | TEXTUAL, AS(switch, file.replace_invalid), "error, replace", NULL},
	{"match_by", FROM | DELIMITED, AS(switch, file.match_by_name), "position, name", NULL},
	{"newline", BOTH | TEXTUAL, AS(newline, file.newline), "'lf', 'crlf', E'\\x02'", NULL},
	{"null_padding", FROM | DELIMITED, AS(bool, file.null_padding), NULL, NULL},
	{"null_values", FROM | SPELLED, AS(strings, file.null_values), "('NA','n/a')", NULL},
	{"on_conflict", FROM | ANY, AS(choice, load.on_conflict), "error, nothing, update", NULL},
	{"parallel", BOTH | ANY, AS(parallel, threads), "1, 2", NULL},
	{"record_conflicts", FROM | ANY, AS(bool, load.record_conflicts), NULL, NULL},
	{"rejects_table", FROM | ANY, AS(string, load.rejects_table), "'bad_rows'", NULL},
	{"require_columns", FROM | SPELLED, AS(bool, file.require_columns), NULL, NULL},
	{"skip_empty_rows", FROM | DELIMITED, AS(bool, file.skip_empty_rows), NULL, NULL},
	{"skip_footer", FROM | DELIMITED, AS(int, file.footer_lines), "0, 1", NULL},
	{"skip_repeated_header", FROM | DELIMITED, AS(bool, file.skip_repeated_header), NULL, NULL},
	{"stray_quotes", FROM | CSV, AS(switch, literal_quotes), "quote, literal", NULL},
	{"strict", BOTH | ANY, AS(bool, file.strict), NULL, NULL},
	{"thousands_separator", BOTH | SPELLED, AS(string, file.spelling.thousands_separator), "' '", NULL},
	{"timestamp_format", BOTH | SPELLED, AS(string, file.spelling.timestamp_format), "'DD/MM/YYYY HH24:MI'", NULL},
	{"transform", FROM | TEXTUAL, AS(string, read.transform), "$$a = upper(a)$$", NULL},
	{"trim", FROM | DELIMITED, AS(bool, file.dialect.trim), NULL, NULL},
	{"update_where", FROM | ANY, AS(string, load.update_where), "'true'", NULL},
};
/* clang-format on */

const int sc_option_count = lengthof(sc_option_defs);

StaticAssertDecl(lengthof(sc_option_defs) <= SC_MAX_OPTIONS,
				 "ScOptions.given is too short for the table");
