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

#include "sniff/choice.h"
#include "sniff/remedy.h"
#include "sniff/spellings.h"
#include "syntax/names.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

static List *
with_word(List *words, const char *word)
{
	return list_append_unique(list_copy(words), makeString(pstrdup(word)));
}

/* A word for NULL counts between quotes only under force_null. */
static List *
null_remedies(const ScOptions *options, const char *column, const char *value)
{
	const ScFileSpec *file = &options->file;
	DefElem *force = sc_choose_list("force_null",
									with_word(file->force_null.names, column));
	DefElem *word = sc_choose_list("null_values",
								   with_word(file->null_values, value));
	const char *effect =
		value[0] == '\0' ? "Empty fields are then NULL, in text columns too."
						 : "Such words are then NULL, in text columns too.";
	ScRemedy *both;

	if ((!options->format->self_describing &&
		 strcmp(value, file->null_string) == 0) ||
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

/* What each transform that we advise does, for a trial. */
static const char *
replace_sign(const char *value, const char *sign)
{
	StringInfoData result;

	initStringInfo(&result);
	for (const char *at; (at = strstr(value, sign)) != NULL;
		 value = at + strlen(sign))
	{
		appendBinaryStringInfo(&result, value, (int) (at - value));
		if (strcmp(sign, MINUS_SIGN) == 0)
			appendStringInfoChar(&result, '-');
	}
	appendStringInfoString(&result, value);
	return result.data;
}

static bool
is_enclosed(const char *value, const char *before, char after)
{
	size_t len = strlen(value);

	return len > strlen(before) && value[len - 1] == after &&
		   strncmp(value, before, strlen(before)) == 0;
}

static const char *
move_minus(const char *value, const char *before)
{
	if (!is_enclosed(value, before, before[0] == '(' ? ')' : '-'))
		return value;
	value += strlen(before);
	return psprintf("-%.*s", (int) strlen(value) - 1, value);
}

static const char *
change_brackets(const char *value, const char *unused)
{
	int inner = (int) strlen(value) - 2;

	if (!is_enclosed(value, "[", ']') ||
		(int) strcspn(value + 1, "][\\") < inner)
		return value;
	return psprintf("{%.*s}", inner, value + 1);
}

/* "longest" has as many digits as the expression is sure to take. */
static const char *
count_from_epoch(const char *value, const char *longest)
{
	size_t digits = strspn(value, DIGITS);

	return digits > 0 && digits <= strlen(longest) && value[digits] == '\0'
			   ? NULL
			   : "";
}

/* A transform that puts the column's own field between two pieces of SQL. */
static List *
transform_remedy(const ScEvidence *evidence, const char *before,
				 const char *after,
				 const char *(*apply)(const char *, const char *),
				 const char *arg, const char *effect)
{
	const char *earlier = evidence->options->read.transform;
	int attnum = evidence->trial->attnum;
	const char *name = quote_identifier(
		sc_parser_column_name(evidence->table->like, attnum));
	ScRemedy *remedy = sc_make_remedy(
		sc_choose_string("transform", psprintf("%s%s%s = %s%s%s",
											   earlier != NULL ? earlier : "",
											   earlier != NULL ? ", " : "",
											   name, before, name, after)),
		effect);

	remedy->rewrite = palloc(sizeof(ScRewrite));
	*remedy->rewrite = (ScRewrite){attnum, apply, arg};
	return list_make1(remedy);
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
sign_remedies(const ScEvidence *evidence, const char *value)
{
	/* The dollar, per cent, euro, pound, yen and rupee */
	static const char *const signs[] = {
		"$", "%", "\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5", "\xE2\x82\xB9"};

	for (size_t i = 0; i < lengthof(signs); i++)
	{
		if (has_sign(value, signs[i]))
			return transform_remedy(
				evidence, "replace(", psprintf(", '%s', '')", signs[i]),
				replace_sign, signs[i],
				psprintf("The sign \"%s\" is then dropped.", signs[i]));
	}
	if (has_sign(value, MINUS_SIGN))
		return transform_remedy(
			evidence, "replace(", ", '" MINUS_SIGN "', '-')", replace_sign,
			MINUS_SIGN,
			"The typographic minus sign then becomes a plain one.");
	if (is_enclosed(value, "", '-') || is_enclosed(value, "(", ')'))
		return transform_remedy(evidence, "regexp_replace(",
								value[0] == '('
									? ", '^[(](.*)[)]$', E'-\\\\1')"
									: ", '^(.*)-$', E'-\\\\1')",
								move_minus, value[0] == '(' ? "(" : "",
								psprintf("\"%s\" is then a negative number.",
										 value));
	return NIL;
}

static List *
transform_remedies(const ScEvidence *evidence, const ScBaseType *base,
				   const char *value)
{
	size_t digits = strspn(value, DIGITS);
	bool is_timestamp = base->type == TIMESTAMPOID ||
						base->type == TIMESTAMPTZOID;

	if (base->category == TYPCATEGORY_NUMERIC &&
		strpbrk(value, DIGITS) != NULL)
		return sign_remedies(evidence, value);

	/* Escapes and inner arrays would be misread, so they are left to fail. */
	if (base->category == TYPCATEGORY_ARRAY && value[0] == '[')
		return transform_remedy(
			evidence, "regexp_replace(",
			", E'^[[]([^][\\\\\\\\]*)]$', E'{\\\\1}')", change_brackets, NULL,
			"The brackets of a JSON array then become braces.");
	if (value[digits] != '\0')
		return NIL;

	if (base->type == DATEOID && digits == 5)
		return transform_remedy(
			evidence, "date '1899-12-30' + ", "::int", count_from_epoch,
			"99999",
			"The number is then taken for a spreadsheet's serial date.");
	if (is_timestamp && (digits == 9 || digits == 10))
		return transform_remedy(
			evidence, "to_timestamp(", "::int8)", count_from_epoch,
			"9999999999", "The number is then taken for seconds since 1970.");
	if (is_timestamp && digits == 13)
		return transform_remedy(
			evidence, "to_timestamp(", "::int8 / 1000.0)", count_from_epoch,
			"9999999999999",
			"The number is then taken for milliseconds since 1970.");
	return NIL;
}

/* A column has one transform, and we could not try any of the user's own. */
static bool
can_transform(const ScEvidence *evidence)
{
	for (int i = 0; i < list_length(evidence->rewrites); i++)
	{
		if (((ScRewrite *) list_nth(evidence->rewrites, i))->attnum ==
			evidence->trial->attnum)
			return false;
	}
	return evidence->table->like->computed == NIL;
}

List *
sc_value_remedies(const ScEvidence *evidence)
{
	const ScFileSpec *file = &evidence->options->file;
	const char *value = evidence->trial->value;
	int attnum = evidence->trial->attnum;
	const ScBaseType *base;
	List *remedies;

	if (attnum == 0 || value == NULL)
		return NIL;

	base = &evidence->table->types[attnum - 1];
	remedies = null_remedies(evidence->options,
							 sc_parser_column_name(evidence->table->like,
												   attnum),
							 value);

	if (value[0] != '\0' &&
		(value[0] == ' ' || value[strlen(value) - 1] == ' '))
		remedies =
			lappend(remedies,
					sc_make_remedy(sc_choose_flag("trim"),
								   "Spaces around fields are then dropped."));
	if (base->category == TYPCATEGORY_NUMERIC)
		remedies = list_concat(remedies,
							   number_remedies(&file->spelling, value));
	if (base->type == DATEOID || base->type == TIMESTAMPOID ||
		base->type == TIMESTAMPTZOID)
		remedies = list_concat(remedies, date_remedies(base->type, value));
	if (can_transform(evidence))
		remedies = list_concat(remedies,
							   transform_remedies(evidence, base, value));
	return remedies;
}
