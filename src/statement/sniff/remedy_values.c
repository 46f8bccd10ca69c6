/*-------------------------------------------------------------------------
 *
 * remedy_values.c
 *	  Remedies for a value that its type has refused.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "statement/sniff/choice.h"
#include "statement/sniff/remedy.h"
#include "statement/sniff/spellings.h"

#define DIGITS "0123456789"

static List *
with_word(List *words, const char *word)
{
	return list_append_unique(list_copy(words), makeString(pstrdup(word)));
}

static List *
null_remedies(const ScFileSpec *file, const char *column, const char *value)
{
	List *remedies = NIL;

	if (sc_is_missing_word(value))
		remedies = lappend(
			remedies,
			sc_make_remedy(sc_choose_list("null_values",
										  with_word(file->null_values, value)),
						   "Such words are then NULL, in text columns too."));

	/* The string stands for NULL already, but not between quotes. */
	if (strcmp(value, file->null_string) == 0 ||
		list_member(file->null_values, makeString(pstrdup(value))))
		remedies = lappend(
			remedies,
			sc_make_remedy(sc_choose_list("force_null",
										  with_word(file->force_null.names,
													column)),
						   NULL));
	else if (value[0] == '\0')
		remedies =
			lappend(remedies,
					sc_make_remedy(
						sc_choose_list("null_values",
									   with_word(file->null_values, "")),
						"Empty fields are then NULL, in text columns too."));
	return remedies;
}

static List *
number_remedies(const ScSpelling *given, const char *value)
{
	List *remedies = NIL;

	for (const ScNumberSpelling *spelling = sc_number_spellings;
		 spelling->decimal != NULL; spelling++)
	{
		ScRemedy *remedy = palloc0(sizeof(ScRemedy));

		if (strstr(value, spelling->thousands != NULL
							  ? spelling->thousands
							  : spelling->decimal) == NULL)
			continue;

		if (spelling->thousands != NULL)
			remedy->choices = list_make1(
				sc_choose_string("thousands_separator", spelling->thousands));
		if (strcmp(spelling->decimal, sc_decimal_separator(given)) != 0)
			remedy->choices = lappend(remedy->choices,
									  sc_choose_string("decimal_separator",
													   spelling->decimal));
		remedy->effect =
			spelling->thousands == NULL
				? psprintf("The comma in \"%s\" is then the decimal mark.",
						   value)
				: psprintf("The \"%s\" in \"%s\" then separates thousands.",
						   spelling->thousands, value);
		remedy->rival_group = "number";
		if (remedy->choices != NIL)
			remedies = lappend(remedies, remedy);
	}
	return remedies;
}

static List *
date_remedies(Oid type, const char *value)
{
	List *remedies = NIL;
	List *patterns = sc_date_patterns(type != DATEOID);

	for (int i = 0; i < list_length(patterns); i++)
	{
		const char *pattern = list_nth(patterns, i);
		ScRemedy *remedy;

		/* Trying only those with the value's first separator saves time. */
		if (pattern[strspn(pattern, "DMY")] != value[strspn(value, DIGITS)])
			continue;
		remedy = sc_make_remedy(sc_choose_string(type == DATEOID
													 ? "date_format"
													 : "timestamp_format",
												 pattern),
								NULL);
		remedy->rival_group = "date";
		remedies = lappend(remedies, remedy);
	}
	return remedies;
}

/* A transform that puts the column's own field between two pieces of SQL. */
static ScRemedy *
transform_remedy(const ScEvidence *evidence, const char *column,
				 const char *before, const char *after, const char *effect)
{
	const char *earlier = evidence->options->read.transform;
	const char *name = quote_identifier(column);

	return sc_make_remedy(
		sc_choose_string("transform", psprintf("%s%s%s = %s%s%s",
											   earlier != NULL ? earlier : "",
											   earlier != NULL ? ", " : "",
											   name, before, name, after)),
		effect);
}

/* The longest run of bytes at the start of a text that no number has. */
static size_t
symbol_length(const char *text)
{
	return strcspn(text, DIGITS " +-.,()'");
}

static List *
transform_remedies(const ScEvidence *evidence, Form_pg_attribute attr,
				   char category, const char *value)
{
	const char *column = NameStr(attr->attname);
	size_t digits = strspn(value, DIGITS);
	const char *symbol = value + strspn(value, DIGITS " +-.,'\xc2\xa0");
	bool is_timestamp = attr->atttypid == TIMESTAMPOID ||
						attr->atttypid == TIMESTAMPTZOID;

	/* Back up to the start of a character that begins like a hard space. */
	if (symbol > value && symbol[-1] == '\xc2')
		symbol--;

	if (category == TYPCATEGORY_NUMERIC && strpbrk(value, DIGITS) != NULL &&
		(symbol[0] == '$' || symbol[0] == '%' ||
		 (IS_HIGHBIT_SET(symbol[0]) &&
		  symbol_length(symbol) <= MAX_MULTIBYTE_CHAR_LEN)))
	{
		char *sign = pnstrdup(symbol, symbol_length(symbol));

		return list_make1(
			transform_remedy(evidence, column, "replace(",
							 psprintf(", %s, '')", quote_literal_cstr(sign)),
							 psprintf("The sign \"%s\" is then dropped.",
									  sign)));
	}
	if (category == TYPCATEGORY_ARRAY && value[0] == '[')
		return list_make1(transform_remedy(
			evidence, column, "regexp_replace(", ", '^[[](.*)]$', E'{\\\\1}')",
			"The brackets of a JSON array then become braces."));
	if (value[digits] != '\0')
		return NIL;

	if (attr->atttypid == DATEOID && digits == 5)
		return list_make1(transform_remedy(
			evidence, column, "date '1899-12-30' + ", "::int",
			"The number is then taken for a spreadsheet's serial date."));
	if (is_timestamp && (digits == 9 || digits == 10))
		return list_make1(transform_remedy(
			evidence, column, "to_timestamp(", "::int8)",
			"The number is then taken for seconds since 1970."));
	if (is_timestamp && digits == 13)
		return list_make1(transform_remedy(
			evidence, column, "to_timestamp(", "::int8 / 1000.0)",
			"The number is then taken for milliseconds since 1970."));
	return NIL;
}

List *
sc_value_remedies(const ScEvidence *evidence)
{
	const ScFileSpec *file = &evidence->options->file;
	const char *value = evidence->trial->value;
	Form_pg_attribute attr;
	List *remedies;
	char category;
	bool preferred;

	if (evidence->trial->attnum == 0 || value == NULL)
		return NIL;

	attr = TupleDescAttr(evidence->table->desc, evidence->trial->attnum - 1);
	get_type_category_preferred(attr->atttypid, &category, &preferred);
	remedies = null_remedies(file, NameStr(attr->attname), value);

	if (value[0] != '\0' &&
		(value[0] == ' ' || value[strlen(value) - 1] == ' '))
		remedies =
			lappend(remedies,
					sc_make_remedy(sc_choose_flag("trim"),
								   "Spaces around fields are then dropped."));
	if (category == TYPCATEGORY_NUMERIC)
		remedies = list_concat(remedies,
							   number_remedies(&file->spelling, value));
	if (attr->atttypid == DATEOID || attr->atttypid == TIMESTAMPOID ||
		attr->atttypid == TIMESTAMPTZOID)
		remedies = list_concat(remedies, date_remedies(attr->atttypid, value));

	/* We could not try an addition to a transform of the user's own. */
	if (evidence->table->computed == NIL)
		remedies = list_concat(remedies, transform_remedies(evidence, attr,
															category, value));
	return remedies;
}
