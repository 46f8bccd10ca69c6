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

#include "sniff/choice.h"
#include "sniff/remedy.h"
#include "sniff/spellings.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

static List *
with_word(List *words, const char *word)
{
	return list_append_unique(list_copy(words), makeString(pstrdup(word)));
}

/* A word for NULL counts between quotes only under force_null. */
static List *
null_remedies(const ScFileSpec *file, const char *column, const char *value)
{
	DefElem *force = sc_choose_list("force_null",
									with_word(file->force_null.names, column));
	DefElem *word = sc_choose_list("null_values",
								   with_word(file->null_values, value));
	const char *effect =
		value[0] == '\0' ? "Empty fields are then NULL, in text columns too."
						 : "Such words are then NULL, in text columns too.";
	ScRemedy *both;

	if (strcmp(value, file->null_string) == 0 ||
		list_member(file->null_values, makeString(pstrdup(value))))
		return list_make1(sc_make_remedy(force, NULL));
	if (value[0] != '\0' && !sc_is_missing_word(value))
		return NIL;

	both = sc_make_remedy(word, effect);
	both->choices = lappend(both->choices, force);
	return list_make2(sc_make_remedy(word, effect), both);
}

static List *
number_remedies(const ScSpelling *given, const char *value)
{
	List *remedies = NIL;

	for (const ScSeparatorPair *spelling = sc_number_spellings;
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
		if (strpbrk(value, ".,") != NULL)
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

/* Does a number have this sign, which is in UTF-8? */
static bool
has_sign(const char *value, const char *sign)
{
	return (GetDatabaseEncoding() == PG_UTF8 || !IS_HIGHBIT_SET(sign[0])) &&
		   strstr(value, sign) != NULL;
}

/* Only known signs are dropped, since others may be part of the value. */
static List *
sign_remedies(const ScEvidence *evidence, const char *column,
			  const char *value)
{
	/* The dollar, per cent, euro, pound, yen and rupee */
	static const char *const signs[] = {
		"$", "%", "\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5", "\xE2\x82\xB9"};
	size_t len = strlen(value);

	for (size_t i = 0; i < lengthof(signs); i++)
	{
		if (has_sign(value, signs[i]))
			return list_make1(
				transform_remedy(evidence, column, "replace(",
								 psprintf(", '%s', '')", signs[i]),
								 psprintf("The sign \"%s\" is then dropped.",
										  signs[i])));
	}
	if (has_sign(value, MINUS_SIGN))
		return list_make1(transform_remedy(
			evidence, column, "replace(", ", '" MINUS_SIGN "', '-')",
			"The typographic minus sign then becomes a plain one."));
	if (value[len - 1] == '-' || (value[0] == '(' && value[len - 1] == ')'))
		return list_make1(
			transform_remedy(evidence, column, "regexp_replace(",
							 value[0] == '(' ? ", '^[(](.*)[)]$', E'-\\\\1')"
											 : ", '^(.*)-$', E'-\\\\1')",
							 psprintf("\"%s\" is then a negative number.",
									  value)));
	return NIL;
}

static List *
transform_remedies(const ScEvidence *evidence, Form_pg_attribute attr,
				   char category, const char *value)
{
	const char *column = NameStr(attr->attname);
	size_t digits = strspn(value, DIGITS);
	bool is_timestamp = attr->atttypid == TIMESTAMPOID ||
						attr->atttypid == TIMESTAMPTZOID;

	if (category == TYPCATEGORY_NUMERIC && strpbrk(value, DIGITS) != NULL)
		return sign_remedies(evidence, column, value);

	/* Escapes and inner arrays would be misread, so they are left to fail. */
	if (category == TYPCATEGORY_ARRAY && value[0] == '[')
		return list_make1(transform_remedy(
			evidence, column, "regexp_replace(",
			", E'^[[]([^][\\\\\\\\]*)]$', E'{\\\\1}')",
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
