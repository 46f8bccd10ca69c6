/*-------------------------------------------------------------------------
 *
 * choice.c
 *	  Options that we choose on the user's behalf.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

#include "sniff/advice.h"
#include "sniff/choice.h"
#include "util/catch.h"

DefElem *
sc_choose_flag(const char *name)
{
	return makeDefElem(pstrdup(name), NULL, -1);
}

DefElem *
sc_choose_string(const char *name, const char *value)
{
	return makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1);
}

DefElem *
sc_choose_number(const char *name, int value)
{
	return makeDefElem(pstrdup(name), (Node *) makeInteger(value), -1);
}

DefElem *
sc_choose_list(const char *name, List *strings)
{
	return makeDefElem(pstrdup(name), (Node *) strings, -1);
}

DefElem *
sc_choose_header(int lines)
{
	Assert(lines > 0);
	if (lines > 1)
		return sc_choose_number("header", lines);
	return makeDefElem("header", (Node *) makeBoolean(true), -1);
}

DefElem *
sc_find_choice(List *choices, const char *name)
{
	for (int i = 0; i < list_length(choices); i++)
	{
		if (strcmp(list_nth_node(DefElem, choices, i)->defname, name) == 0)
			return list_nth(choices, i);
	}
	return NULL;
}

static List *
without(List *choices, const char *name)
{
	return list_delete_ptr(list_copy(choices), sc_find_choice(choices, name));
}

List *
sc_with_choice(List *choices, DefElem *choice)
{
	return lappend(without(choices, choice->defname), choice);
}

static void
validate(void *options)
{
	sc_options_validate(options, NULL);
}

/* Validating options looks at no catalog, and so holds nothing but memory. */
static ScOptions *
resolve_if_valid(const ScOptions *like, List *written)
{
	ScOptions *options = sc_options_resolve(written, like->format, true,
											false);

	if (sc_catch(SC_CATCH_MEMORY, validate, options) != NULL ||
		sc_options_need_core(options) != NULL)
		return NULL;
	sc_offer_advice(options);
	return options;
}

ScOptions *
sc_options_with(const ScOptions *options, List *choices)
{
	List *written = sc_options_written(options);

	for (int i = 0; i < list_length(choices); i++)
		written = sc_with_choice(written, list_nth(choices, i));
	return resolve_if_valid(options, written);
}

ScOptions *
sc_options_without(const ScOptions *options, const char *const *names)
{
	List *written = sc_options_written(options);

	for (; *names != NULL; names++)
		written = without(written, *names);
	return resolve_if_valid(options, written);
}

/* The literal reads the same whatever standard_conforming_strings is. */
static void
show_string(StringInfo out, const char *text)
{
	const char *c = text;

	while (*c != '\0' && *c != '\\' && (unsigned char) *c >= ' ')
		c++;
	appendStringInfoString(out, *c != '\0' ? "E'" : "'");

	for (c = text; *c != '\0'; c++)
	{
		if (*c == '\t')
			appendStringInfoString(out, "\\t");
		else if ((unsigned char) *c < ' ')
			appendStringInfo(out, "\\x%02x", *c);
		else if (*c == '\'' || *c == '\\')
			appendStringInfo(out, "%c%c", *c, *c);
		else
			appendStringInfoChar(out, *c);
	}
	appendStringInfoChar(out, '\'');
}

static void
show_list(StringInfo out, const DefElem *option)
{
	List *words = (List *) option->arg;
	bool are_columns = strcmp(option->defname, "null_values") != 0;

	for (int i = 0; i < list_length(words); i++)
	{
		const char *word = strVal(list_nth(words, i));

		appendStringInfoString(out, i == 0 ? "(" : ", ");
		if (are_columns)
			appendStringInfoString(out, quote_identifier(word));
		else
			show_string(out, word);
	}
	appendStringInfoChar(out, ')');
}

static void
show_choice(StringInfo out, DefElem *option)
{
	static const char *const keywords[] = {"delimiter", "encoding", "escape",
										   "header", "quote"};
	const char *name = option->defname;

	/* The manual writes core's options in capitals. */
	for (size_t i = 0; i < lengthof(keywords); i++)
	{
		if (strcmp(option->defname, keywords[i]) == 0)
			name = asc_toupper(keywords[i], strlen(keywords[i]));
	}
	appendStringInfoString(out, name);
	if (option->arg == NULL)
		return;

	appendStringInfoChar(out, ' ');
	if (IsA(option->arg, List))
		show_list(out, option);
	else if (IsA(option->arg, String))
		show_string(out, strVal(option->arg));
	else
		appendStringInfoString(out, defGetString(option));
}

char *
sc_show_choices(List *choices)
{
	StringInfoData out;

	initStringInfo(&out);
	for (int i = 0; i < list_length(choices); i++)
	{
		if (i > 0)
			appendStringInfoString(&out, ", ");
		show_choice(&out, list_nth(choices, i));
	}
	return out.data;
}
