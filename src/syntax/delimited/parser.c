/*-------------------------------------------------------------------------
 *
 * parser.c
 *	  The table of callbacks for text and CSV files, and their state.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/value.h"
#include "utils/lsyscache.h"

#include "compat/input.h"
#include "simdcopy.h"
#include "syntax/delimited/delimited.h"
#include "syntax/delimited/parser.h"

static ScMarker
make_marker(ScFieldRules *rules, const char *text)
{
	ScMarker marker = {pstrdup(text), strlen(text)};

	/* An empty field has no first byte, so any byte may be found there. */
	for (size_t byte = 0; byte < lengthof(rules->marker_lengths); byte++)
	{
		if (marker.len == 0 || byte == (uint8) text[0])
			rules->marker_lengths[byte] |= sc_length_bit(marker.len);
	}
	return marker;
}

static void
make_field_rules(ScDelimited *self)
{
	const ScFileSpec *spec = self->base.spec;
	ScFieldRules *rules = &self->rules;

	rules->kernel = self->base.kernel;
	rules->dialect = &self->dialect;
	rules->skip_empty_rows = spec->skip_empty_rows;
	rules->mixed_endings = sc_is_csv(self) && !spec->strict;
	rules->csv_marker = sc_is_csv(self) && self->old_marker;

	rules->notable_start['\\'] = rules->csv_marker;
	rules->bare_len = SIZE_MAX;
	rules->backslash_escapes = spec->backslash_escapes;

	rules->nnulls = 1 + list_length(spec->null_values);
	rules->nulls = palloc((rules->nnulls + 1) * sizeof(ScMarker));
	rules->nulls[0] = make_marker(rules, spec->null_string);
	for (int i = 1; i < rules->nnulls; i++)
		rules->nulls[i] =
			make_marker(rules, strVal(list_nth(spec->null_values, i - 1)));
	if (spec->backslash_escapes)
		rules->nulls[rules->nnulls++] = make_marker(rules, "\\N");
	if (spec->default_string != NULL)
		rules->default_marker = make_marker(rules, spec->default_string);
}

/* A copy of an option that helper threads can read, empty if it is NULL. */
static ScText
copy_option(const char *text)
{
	return text == NULL ? (ScText){"", 0}
						: (ScText){pstrdup(text), strlen(text)};
}

ScMaskRules
sc_mask_rules(const ScFileSpec *spec)
{
	return (ScMaskRules){.newline = copy_option(spec->newline),
						 .comment = copy_option(spec->comment),
						 .hides_escapes = spec->backslash_escapes,
						 .text_format = spec->dialect.protection ==
										SC_PROTECT_BACKSLASH};
}

static void
make_splitter(ScDelimited *self)
{
	const ScFileSpec *spec = self->base.spec;
	ScLineRules rules = {.dialect = self->dialect,
						 .mixed_endings = self->rules.mixed_endings,
						 .old_marker = self->old_marker,
						 .any_last_ending = !spec->strict};

	sc_delimited_splitter_init(&self->splitter, self->base.kernel, &rules,
							   self->base.tolerant);
	self->splitter.mask = sc_mask_rules(spec);
	self->splitter.cuts_strays = self->base.tolerant && sc_is_csv(self) &&
								 !spec->strict && !spec->quotes_anywhere;

	/* Before 18, psql sends the marker that ends the data in a script. */
	self->splitter.drops_last_marker = SC_OLD_END_MARKER && sc_is_csv(self) &&
									   !spec->strict;
}

static void
free_footer(void *footer)
{
	sc_buffer_free(&((ScFooter *) footer)->buffer);
}

ScDelimited *
sc_delimited_create(const ScParser *base, const ScBaseType *types)
{
	ScDelimited *self = palloc0(sizeof(ScDelimited));

	self->base = *base;
	self->base.splitter = &self->splitter.base;
	self->base.rules = &self->rules;
	self->dialect = base->spec->dialect;
	self->types = types;
	self->old_marker = SC_OLD_END_MARKER &&
					   (base->spec->strict || !sc_is_csv(self));
	make_field_rules(self);
	make_splitter(self);

	/* The layer is stacked later, when another context may be current. */
	if (base->spec->footer_lines > 0)
	{
		self->footer = palloc0(sizeof(ScFooter));
		self->free_footer.func = free_footer;
		self->free_footer.arg = self->footer;
		MemoryContextRegisterResetCallback(CurrentMemoryContext,
										   &self->free_footer);
	}
	return self;
}

static ScParser *
create(const ScParser *base)
{
	ScBaseType *types = palloc0(base->desc->natts * sizeof(ScBaseType));

	for (int i = 0; !base->spec->strict && i < list_length(base->attnums); i++)
	{
		int index = list_nth_int(base->attnums, i) - 1;
		Form_pg_attribute attr = TupleDescAttr(base->desc, index);
		bool preferred;

		types[index].type = sc_column_base_type(attr, &types[index].typmod);
		get_type_category_preferred(types[index].type, &types[index].category,
									&preferred);
	}
	return &sc_delimited_create(base, types)->base;
}

static ScStream *
filter(ScParser *parser, ScStream *text)
{
	ScDelimited *self = sc_delimited(parser);

	if (self->footer == NULL)
		return text;
	sc_footer_init(self->footer, text, parser->spec->footer_lines,
				   self->splitter.mask.newline,
				   (size_t) sc_max_line_size *
						   (parser->spec->footer_lines + 1) +
					   BLCKSZ);

	self->footer->has_marker = !sc_is_csv(self) || SC_OLD_END_MARKER;
	return &self->footer->stream;
}

void
sc_delimited_watch_for_bare_rows(ScDelimited *self)
{
	if (self->nfields > 1 && !self->base.spec->strict)
		self->rules.bare_len = (size_t) (self->nfields - 1) *
							   self->dialect.delimiter_len;
}

void
sc_delimited_set_delimiter(ScDelimited *self, char delimiter)
{
	self->base.detected_delimiter = self->dialect.delimiter[0] = delimiter;
	self->dialect.delimiter_len = 1;
	sc_delimited_check(self->base.spec, &self->dialect);
	sc_delimited_watch_for_bare_rows(self);
	make_splitter(self);
}

static void
finish(ScParser *parser)
{
	ScDelimited *self = sc_delimited(parser);

	if (self->footer != NULL && self->footer->passes_all)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the lines that skip_footer has to hold back are too long"),
			errhint(
				"Raise simdcopy.max_line_size, or remove the long run of empty lines with mixed endings."));
	sc_remark_on_source(self);
}

const ScSyntax sc_delimited_syntax = {
	.create = create,
	.filter = filter,
	.inspect = sc_delimited_inspect,
	.bind = sc_delimited_bind,
	.header = sc_delimited_header,
	.build = sc_delimited_build,
	.survey = sc_delimited_survey,
	.examine = sc_delimited_examine,
	.decode = sc_delimited_decode,
	.explain = sc_delimited_explain,
	.hint = sc_delimited_hint,
	.finish = finish,
};
