/*-------------------------------------------------------------------------
 *
 * build.c
 *	  Building tuples from JSON lines.
 *
 * Keys come in any order, and a tuple is written in the order of its columns.
 * So a line is first walked to find the value of each field, and then the
 * values are parsed.  Whatever goes wrong is only flagged, for the backend.
 *
 * This uses the server's declarations but none of its code, and runs on helper
 * threads.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/jsonl/reading.h"
#include "syntax/jsonl/walk.h"
#include "syntax/tuple.h"
#include "value/base/settings.h"

/* A value that needs more scratch space than this is left to the server. */
#define MOST_SCRATCH ((size_t) 64 * 1024 * 1024)

/* A member whose key is only like the name of its field. */
typedef struct Inexact
{
	const ScKey *key; /* NULL if there is none */
	ScJsonValue value;
} Inexact;

/* The state of one thread, while it builds one window of rows. */
typedef struct Builder
{
	ScLayout layout; /* a copy, through which the storers find this struct */
	const ScJsonlRules *rules;

	/* These are by field, and are empty between lines. */
	ScJsonValue *values;
	Inexact *inexact;

	uint32 findings;	 /* what is unusual about the line's keys */
	uint32 record_flags; /* those that the line still qualifies for */

	ScBuffer jsonb; /* for a value on its way to a text */
	ScBuffer text;
} Builder;

#define FOUND_NEW_KEY 0x01 /* one that is not in the table */
#define FOUND_INEXACT 0x02

/* An ignored key that the backend has yet to hear of */
#define FOUND_NEWS 0x04
#define FOUND_UNCLEAR 0x08 /* only the backend can tell which key is whose */

/* What the walk over one line works with. */
typedef struct Walk
{
	Builder *builder;
	const ScJsonlRules *rules;
	ScJsonValue *values;
	char *scratch;
} Walk;

static const ScText no_text = {NULL, 0};

static inline void
ignore_key(Builder *builder, const ScKey *key)
{
	if (!atomic_load_explicit(&key->noted, memory_order_relaxed))
		builder->findings |= FOUND_NEWS;
}

static SC_ALWAYS_INLINE void
keep_inexact(Builder *builder, const ScKey *key, ScJsonValue value)
{
	Inexact *best = &builder->inexact[key->match.field];

	builder->findings |= FOUND_INEXACT;
	if (unlikely(best->key != NULL && best->key != key))
	{
		bool is_worse = key->match.rank > best->key->match.rank;

		if (key->match.rank == best->key->match.rank)
			builder->findings |= FOUND_UNCLEAR;
		ignore_key(builder, is_worse ? key : best->key);
		if (is_worse)
			return;
	}
	*best = (Inexact){key, value};
}

/* Give each field that has no exact key the value of its best other one. */
static pg_noinline void
settle_inexact(Builder *builder)
{
	for (uint32 i = 0; i < builder->layout.nfields; i++)
	{
		Inexact *best = &builder->inexact[i];

		if (best->key == NULL)
			continue;
		if (builder->values[i].kind == SC_JSON_INVALID)
			builder->values[i] = best->value;
		else
			ignore_key(builder, best->key);
		best->key = NULL;
	}

	/* A new key may outrank any but an exact one. */
	if (builder->findings & FOUND_NEW_KEY)
		builder->findings |= FOUND_UNCLEAR;
	builder->findings &= ~FOUND_INEXACT;
}

static SC_ALWAYS_INLINE void
assign_value(void *arg, ScJsonValue key, ScJsonValue value)
{
	Walk *walk = arg;
	ScText name = sc_jsonl_string_text(&walk->rules->json, key, walk->scratch);
	const ScKey *found;
	size_t slot;

	if (unlikely(name.data == NULL))
	{
		walk->builder->findings |= FOUND_UNCLEAR;
		return;
	}
	found = sc_key_find(walk->rules->keys, name.data, name.len, &slot);
	if (unlikely(found == NULL))
		walk->builder->findings |= FOUND_NEW_KEY;
	else if (likely(found->match.rank == SC_RANK_EXACT))
		walk->values[found->match.field] = value;
	else if (found->match.field != SC_NO_FIELD)
		keep_inexact(walk->builder, found, value);
}

/* Call a parser or printer of jsonb, with as much of a buffer as it wants. */
static ScText
convert_into(ScBuffer *buffer, ScGrowingParser convert,
			 const ScValueType *type, ScText input)
{
	size_t size = input.len;

	while (size > 0 && size <= MOST_SCRATCH && sc_buffer_reserve(buffer, size))
	{
		ScValueRoom room = {buffer->data + buffer->size, 0};
		const char *end = convert(type, input.data, input.len, buffer->data,
								  &room);

		if (end != NULL)
			return (ScText){buffer->data, end - buffer->data};
		size = room.wanted;
	}
	return no_text;
}

/* The text that a value has as a jsonb, with sorted keys and no exponents. */
static ScText
text_as_jsonb(Builder *builder, ScJsonValue value)
{
	const ScValueType type = {.state = &builder->rules->json};
	ScText stored;

	value = sc_json_with_quotes(value);
	stored = convert_into(&builder->jsonb, sc_parse_jsonb, &type,
						  (ScText){value.text, value.len});
	if (stored.data == NULL)
		return no_text;
	return convert_into(&builder->text, sc_print_jsonb, &type,
						(ScText){stored.data + VARHDRSZ,
								 stored.len - VARHDRSZ});
}

/* Write an element of an array literal, in quotes. */
static char *
put_quoted(const ScKernel *kernel, ScText text, char *dest)
{
	static const ScDialect quoting = {.protection = SC_PROTECT_QUOTES,
									  .delimiter = ",",
									  .delimiter_len = 1,
									  .quote = '"',
									  .escape = '\\'};

	return kernel->quote(&quoting, text.data, text.len, true, dest);
}

/* Add an element to an array literal.  Returns NULL to decline the array. */
static SC_ALWAYS_INLINE char *
put_element(const ScJsonSettings *settings, const ScColumn *column,
			ScJsonTarget target, ScJsonValue element, char *scratch,
			char *dest)
{
	ScText text;

	/* A nested array is another dimension, whatever the type. */
	if (element.kind == SC_JSON_ARRAY)
		return NULL;
	if (element.kind == SC_JSON_NULL)
		return column->type.settings->array_nulls
				   ? sc_put(dest, sc_load("NULL", 4), 4)
				   : NULL;

	text = sc_jsonl_input_text(settings, target, element, scratch);
	if (text.data == NULL)
		return NULL;
	if (sc_json_is_string(element.kind) || element.kind == SC_JSON_OBJECT)
		return put_quoted(settings->kernel, text, dest);
	return sc_copy_padded(dest, text.data, text.len);
}

/* Rewrite a valid JSON array of one dimension as an array literal. */
static ScText
array_literal(Builder *builder, const ScColumn *column, ScJsonValue array,
			  char *scratch)
{
	const ScJsonSettings *settings = &builder->rules->json;
	ScJsonTarget target = builder->rules->fields[column->field].element;
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, settings->kernel, array.text,
								   array.len);
	size_t most = 3 * (size_t) array.len; /* "" can become "\"\"" */
	char *dest;

	if (most > MOST_SCRATCH || !sc_buffer_reserve(&builder->text, most))
		return no_text;
	dest = builder->text.data;
	*dest++ = '{';
	sc_json_advance(&scan);
	while (scan.token != ']')
	{
		dest = put_element(settings, column, target, sc_json_value(&scan),
						   scratch, dest);
		if (dest == NULL)
			return no_text;
		*dest = ',';
		dest += sc_json_accept(&scan, ',');
	}
	*dest++ = '}';
	sc_assert((size_t) (dest - builder->text.data) <= most);
	return (ScText){builder->text.data, dest - builder->text.data};
}

/* Store a value for which sc_jsonl_input_text() has no answer. */
static pg_noinline char *
store_rewritten(Builder *builder, const ScColumn *column, ScJsonValue value,
				char *dest, ScTuple *tuple)
{
	ScJsonTarget target = builder->rules->fields[column->field].target;
	ScText text = no_text;
	size_t growth;

	if (target == SC_TARGET_ARRAY && value.kind == SC_JSON_ARRAY)
		text = array_literal(builder, column, value, tuple->scratch);
	else if (target == SC_TARGET_JSON ||
			 (target != SC_TARGET_ARRAY && target != SC_TARGET_COMPOSITE &&
			  !sc_json_is_string(value.kind)))
		text = text_as_jsonb(builder, value);
	if (text.data == NULL)
		return NULL;

	/* The tuple has room only for a text as long as the value's own. */
	growth = text.len > value.len ? text.len - value.len : 0;
	if (growth > tuple->spare)
	{
		tuple->wanted += growth;
		return NULL;
	}
	tuple->spare -= growth;
	return sc_tuple_store(&column->type, text, dest, tuple);
}

/* Store a number in a column that expects another decimal separator. */
static pg_noinline char *
store_respelled(const ScJsonlRules *rules, const ScColumn *column,
				ScJsonValue number, char *dest, ScTuple *tuple)
{
	ScText text = sc_jsonl_input_text(&rules->json,
									  rules->fields[column->field].target,
									  number, tuple->scratch);
	char *point;

	if (text.data == NULL || rules->point.len != 1)
		return NULL;
	text.data = memcpy(tuple->scratch, text.data, text.len);
	point = memchr(tuple->scratch, '.', text.len);
	if (point != NULL)
		*point = rules->point.data[0];
	return sc_tuple_store(&column->type, text, dest, tuple);
}

/* Is a value one of those that null_values lists? */
static inline bool
stands_for_null(const ScJsonlRules *rules, ScJsonValue value, char *scratch)
{
	if (sc_json_is_string(value.kind))
		return sc_jsonl_is_null_word(rules,
									 sc_jsonl_string_text(&rules->json, value,
														  scratch));
	return value.kind == SC_JSON_SCIENTIFIC && sc_jsonl_is_nonfinite(value) &&
		   sc_jsonl_is_null_word(rules, (ScText){value.text, value.len});
}

/*
 * Store a column from its value.  Returns the end of the tuple so far.  Unless
 * "spelled", which is a constant, no option bears on how values are read.
 */
static SC_ALWAYS_INLINE char *
store_value(Builder *builder, const ScColumn *column, ScJsonValue value,
			char *end, ScTuple *tuple, bool spelled)
{
	const ScJsonlRules *rules = builder->rules;
	const ScJsonlField *field = &rules->fields[column->field];
	ScFieldKind kind = SC_FIELD_VALUE;
	char *stored = NULL;

	if (value.kind == SC_JSON_INVALID)
		kind = column->has_default ? SC_FIELD_DEFAULT : SC_FIELD_NULL;
	else if (value.kind == SC_JSON_NULL ||
			 (spelled && stands_for_null(rules, value, tuple->scratch)))
		kind = SC_FIELD_NULL;
	else if (spelled && field->has_other_point &&
			 sc_jsonl_is_number(value.kind))
		stored = store_respelled(rules, column, value, end, tuple);
	else
	{
		ScText text = sc_jsonl_input_text(&rules->json, field->target, value,
										  tuple->scratch);

		stored = likely(text.data != NULL)
					 ? sc_tuple_store(&column->type, text, end, tuple)
					 : store_rewritten(builder, column, value, end, tuple);
	}
	if (likely(stored != NULL))
		return stored;

	builder->record_flags &= value.kind == SC_JSON_INVALID
								 ? ~SC_RECORD_ALL_KEYS
								 : ~SC_RECORD_NULLS_ABSENT;
	if (kind == SC_FIELD_VALUE ||
		(kind == SC_FIELD_NULL && column->has_default))
		builder->record_flags &= ~SC_RECORD_ONLY_DEFAULTS;
	sc_tuple_leave_null(&builder->layout, column, kind, tuple);
	return end;
}

/* A window can be built again, so this replaces the flags of an earlier try.
 */
static SC_ALWAYS_INLINE void
flag_record(const Builder *builder, const ScBatch *batch,
			const ScRecordView *record, uint32 flags)
{
	if (builder->findings & FOUND_NEW_KEY)
		flags |= SC_RECORD_NEW_KEY;

	/* A record has one field, so both have the same index. */
	batch->split.records[record->fields - batch->split.fields].flags =
		(record->flags & ~SC_BUILDER_FLAGS) | flags;
}

/* Make a tuple of NULLs, for the backend to look at the line. */
static char *
store_nothing(const ScLayout *layout, const ScBatch *batch,
			  const ScRecordView *record, ScTuple *tuple)
{
	for (int i = 0; i < layout->ncolumns; i++)
		sc_tuple_leave_null(layout, &layout->columns[i], SC_FIELD_NULL, tuple);
	tuple->flags |= SC_ROW_DOUBTFUL | SC_ROW_INCOMPLETE;
	return tuple->data;
}

static SC_ALWAYS_INLINE char *
store_object(Builder *builder, const ScBatch *batch,
			 const ScRecordView *record, ScTuple *tuple, bool spelled)
{
	const ScLayout *layout = &builder->layout;
	ScText line = sc_jsonl_line(record);
	Walk walk = {builder, builder->rules, builder->values, tuple->scratch};
	char *end = tuple->data;

	builder->findings = 0;
	if (unlikely(!sc_jsonl_walk_inline(walk.rules->json.kernel, line.data,
									   line.len, false, assign_value, &walk)))
		builder->findings |= FOUND_UNCLEAR;
	if (builder->findings & FOUND_INEXACT)
		settle_inexact(builder);
	if (unlikely(builder->findings & FOUND_UNCLEAR))
	{
		memset(walk.values, 0, layout->nfields * sizeof(ScJsonValue));
		flag_record(builder, batch, record, 0);
		return store_nothing(layout, batch, record, tuple);
	}

	builder->record_flags = SC_RECORD_ONLY_DEFAULTS | SC_RECORD_ALL_KEYS |
							SC_RECORD_NULLS_ABSENT;
	for (int i = 0; i < layout->ncolumns; i++)
	{
		const ScColumn *column = &layout->columns[i];

		if (unlikely(column->field == SC_NO_FIELD))
		{
			sc_tuple_leave_null(layout, column, SC_FIELD_NULL, tuple);
			continue;
		}
		end = store_value(builder, column, walk.values[column->field], end,
						  tuple, spelled);
		walk.values[column->field].kind = SC_JSON_INVALID;
	}

	/* If nothing has been stored, it may be that no key was of any use. */
	if (unlikely(builder->findings != 0 || end == tuple->data ||
				 (walk.rules->requires_keys &&
				  !(builder->record_flags & SC_RECORD_ALL_KEYS))))
	{
		tuple->flags |= SC_ROW_INCOMPLETE;
		builder->record_flags = 0;
	}
	flag_record(builder, batch, record, builder->record_flags);
	return end;
}

static SC_ALWAYS_INLINE char *
store_plain_object(const ScLayout *layout, const ScBatch *batch,
				   const ScRecordView *record, ScTuple *tuple)
{
	return store_object((Builder *) layout, batch, record, tuple, false);
}

static SC_ALWAYS_INLINE char *
store_spelled_object(const ScLayout *layout, const ScBatch *batch,
					 const ScRecordView *record, ScTuple *tuple)
{
	return store_object((Builder *) layout, batch, record, tuple, true);
}

static SC_ALWAYS_INLINE char *
store_whole_line(const ScLayout *layout, const ScBatch *batch,
				 const ScRecordView *record, ScTuple *tuple)
{
	char *end = tuple->data;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		const ScColumn *column = &layout->columns[i];
		char *stored = NULL;

		if (column->field != SC_NO_FIELD)
			stored = sc_tuple_store(&column->type, sc_jsonl_line(record), end,
									tuple);
		if (stored != NULL)
			end = stored;
		else
			sc_tuple_leave_null(layout, column, SC_FIELD_NULL, tuple);
	}

	/* The line may be blank. */
	if (end == tuple->data)
		tuple->flags |= SC_ROW_DOUBTFUL | SC_ROW_INCOMPLETE;
	return end;
}

static pg_noinline void
build_spelled(Builder *builder, ScBatch *batch, size_t budget)
{
	sc_build_tuples(&builder->layout, batch, budget, store_spelled_object);
}

void
sc_jsonl_build(const ScLayout *layout, ScBatch *batch, size_t budget)
{
	const ScJsonlRules *rules = layout->rules;
	Builder builder = {.layout = *layout, .rules = rules};

	if (rules->whole_lines)
	{
		sc_build_tuples(layout, batch, budget, store_whole_line);
		return;
	}

	/* Any value may grow as it is rewritten, whatever its column's parser. */
	builder.layout.grows = true;
	builder.values = calloc(layout->nfields, sizeof(ScJsonValue));
	builder.inexact = calloc(layout->nfields, sizeof(Inexact));
	if (builder.values == NULL || builder.inexact == NULL)
		sc_build_tuples(layout, batch, budget, store_nothing);
	else if (rules->is_spelled)
		build_spelled(&builder, batch, budget);
	else
		sc_build_tuples(&builder.layout, batch, budget, store_plain_object);

	free(builder.values);
	free(builder.inexact);
	sc_buffer_free(&builder.jsonb);
	sc_buffer_free(&builder.text);
}
