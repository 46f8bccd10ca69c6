/*-------------------------------------------------------------------------
 *
 * jsonl_fuzz.c
 *	  JSON input, from its bytes to its tuples.
 *
 * The records must not depend on how the input arrives, must leave out nothing
 * but punctuation, and must know their lines.  Each value in a tuple must be
 * what its key's value gives when it is converted alone.
 *
 * The first byte holds options, and the second the size of a chunk.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "streams.h"
#include "syntax/jsonl/reading.h"
#include "syntax/jsonl/splitter.h"
#include "syntax/jsonl/walk.h"
#include "syntax/tuple.h"
#include "value/array.h"
#include "value/base/settings.h"

#define SETUP_BYTES 2
#define MOST_INPUT 4096

/* No value of such an input grows to more than this. */
#define ROOM ((size_t) 4 * 1024 * 1024)

/* The columns, and the exact key of each.  "I" is a weaker one for "i". */
enum
{
	TEXT,
	INTEGER,
	JSONB,
	STRINGS,
	COLUMNS
};
static const char key_letters[] = "sibt";

typedef struct Span
{
	size_t start;
	size_t len;
} Span;

typedef struct Records
{
	Span spans[MOST_INPUT];
	size_t count;
	ScBatchStatus status;
} Records;

static ScValueSettings settings = {.characters = SC_CHARACTERS_UTF8,
								   .array_nulls = true};
static ScArrayType strings = {.element_size = -1, .element_alignment = 4};
static ScJsonlField fields[COLUMNS] = {[JSONB] = {.target = SC_TARGET_JSONB},
									   [STRINGS] = {
										   .target = SC_TARGET_ARRAY}};
static ScText null_word = {"NA", 2};
static ScJsonlRules rules = {.fields = fields, .null_words = &null_word};
static ScColumn columns[COLUMNS];
static ScLayout layout = {.rules = &rules,
						  .columns = columns,
						  .ncolumns = COLUMNS,
						  .nfields = COLUMNS,
						  .varwidth_columns = COLUMNS - 1,
						  .slack = COLUMNS *
								   (SC_FIXED_SLACK + SC_VARLENA_OVERHEAD),
						  .max_line_size = MOST_INPUT};

static void
add_key(char letter, uint32_t field, uint32_t rank)
{
	ScKey *key = calloc(1, sizeof(ScKey) + 1 + sizeof(uint64_t));
	size_t slot;

	key->match = (ScKeyMatch){field, rank};
	key->len = 1;
	key->name[0] = letter;
	EXPECT(sc_key_find(rules.keys, key->name, 1, &slot) == NULL);
	rules.keys->slots[slot] = key;
}

static void
set_up(void)
{
	static _Atomic(ScKey *) slots[16];
	static ScKeyTable keys = {.slots = slots, .bits = 4};
	const ScValueType blank = {.settings = &settings,
							   .typmod = -1,
							   .slack = SC_FIXED_SLACK,
							   .verbatim = -1};

	rules.json = (ScJsonSettings){sc_kernel_best(), true};
	rules.keys = &keys;
	for (uint32_t i = 0; i < COLUMNS; i++)
	{
		columns[i] = (ScColumn){.field = i,
								.varwidth = i != INTEGER,
								.null_is_plain = true,
								.type = blank};
		add_key(key_letters[i], i, SC_RANK_EXACT);
	}
	add_key('I', INTEGER, SC_RANK_EXACT + 1);
	add_key('x', SC_NO_FIELD, 0);

	columns[TEXT].type.parse = sc_parse_string;
	columns[INTEGER].type.parse = sc_parse_int8;
	columns[JSONB].type.parse_growing = sc_parse_jsonb;
	columns[JSONB].type.state = &rules.json;
	columns[STRINGS].type.parse_growing = sc_parse_array;
	columns[STRINGS].type.state = &strings;
	strings.element = columns[TEXT].type;
}

/* ---- What one value should give; each result lasts until the next ---- */

static ScText
as_jsonb(ScJsonValue value)
{
	static _Alignas(8) char stored[ROOM + SC_PADDING];
	const char *end;

	value = sc_json_with_quotes(value);
	end = sc_parse_jsonb(&columns[JSONB].type, value.text, value.len, stored,
						 &(ScValueRoom){stored + ROOM, 0});
	EXPECT(end != NULL);
	return (ScText){stored + VARHDRSZ, (size_t) (end - stored) - VARHDRSZ};
}

/* The data is NULL for a string that cannot be decoded. */
static ScText
as_text(ScJsonValue value)
{
	static char text[ROOM + SC_PADDING];
	const char *end;

	if (sc_json_is_string(value.kind))
		end = sc_json_unescape(value.text, value.len, true, text);
	else
	{
		ScText jsonb = as_jsonb(value);

		end = sc_print_jsonb(&columns[JSONB].type, jsonb.data, jsonb.len, text,
							 &(ScValueRoom){text + ROOM, 0});
		EXPECT(end != NULL);
	}
	return end != NULL ? (ScText){text, (size_t) (end - text)} : (ScText){0};
}

static bool
is_equal(ScText a, ScText b)
{
	return a.data != NULL && b.data != NULL && a.len == b.len &&
		   memcmp(a.data, b.data, a.len) == 0;
}

/* ---- Tuples ---- */

typedef struct Members
{
	ScJsonValue values[COLUMNS];
	ScJsonValue weaker_integer;
} Members;

static void
keep_member(void *arg, ScJsonValue key, ScJsonValue value)
{
	Members *members = arg;
	ScText name = as_text(key);
	const char *letter = name.len == 1 ? strchr(key_letters, *name.data)
									   : NULL;

	if (letter != NULL)
		members->values[letter - key_letters] = value;
	else if (name.len == 1 && *name.data == 'I')
		members->weaker_integer = value;
}

static bool
is_null(ScJsonValue value)
{
	return value.kind == SC_JSON_INVALID || value.kind == SC_JSON_NULL ||
		   (rules.nnull_words > 0 && sc_json_is_string(value.kind) &&
			is_equal(as_text(value), null_word));
}

static void
check_elements(ScJsonValue array, ScText stored)
{
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, rules.json.kernel, array.text,
								   array.len);
	const char *bitmap;
	size_t offset;

	EXPECT(sc_json_accept(&scan, '['));
	if (scan.token == ']')
	{
		EXPECT(stored.len == SC_EMPTY_ARRAY_SIZE);
		return;
	}

	EXPECT(sc_array_find_elements(&strings, stored.data, stored.len, &bitmap,
								  &offset));
	for (size_t i = 0; scan.token != ']'; i++)
	{
		ScJsonValue value = sc_json_value(&scan);
		ScText element;

		(void) sc_json_accept(&scan, ',');
		EXPECT(sc_array_is_null(bitmap, i) == (value.kind == SC_JSON_NULL));
		if (value.kind == SC_JSON_NULL)
			continue;
		element.data = sc_array_next_element(&strings, stored.data, stored.len,
											 &offset, &element.len);
		EXPECT(is_equal(element, as_text(value)));
	}
	EXPECT(offset == stored.len);
}

/* Check the value that is stored at or after "data", and return its end. */
static const char *
check_value(int column, ScJsonValue value, const char *data)
{
	ScText stored;

	if (column == INTEGER)
	{
		char digits[MOST_INPUT] = "";
		ScText text = as_text(value);

		data += -(uintptr_t) data % sizeof(int64);
		memcpy(digits, text.data, text.len);
		EXPECT(*(const int64 *) data == strtoll(digits, NULL, 10));
		return data + sizeof(int64);
	}

	data += -(uintptr_t) data % sizeof(int32);
	stored = (ScText){data + VARHDRSZ,
					  (sc_load(data, VARHDRSZ) >> 2) - VARHDRSZ};
	if (column != STRINGS)
		EXPECT(is_equal(stored,
						column == TEXT ? as_text(value) : as_jsonb(value)));
	else if (!sc_json_is_string(value.kind))
		check_elements(value, stored);
	return stored.data + stored.len;
}

static void
check_row(const ScRecordView *record, const ScRow *row)
{
	HeapTupleHeader tuple = (HeapTupleHeader) row->tuple;
	ScText line = sc_jsonl_line(record);
	Members members = {0};
	const char *data;

	if (tuple == NULL || !sc_jsonl_walk(rules.json.kernel, line.data, line.len,
										false, keep_member, &members))
	{
		EXPECT(row->flags == (SC_ROW_DOUBTFUL | SC_ROW_INCOMPLETE));
		return;
	}
	if (members.values[INTEGER].kind == SC_JSON_INVALID)
		members.values[INTEGER] = members.weaker_integer;

	data = row->tuple + tuple->t_hoff;
	for (int i = 0; i < COLUMNS; i++)
	{
		ScJsonValue value = members.values[i];

		if (record->flags & SC_RECORD_ALL_KEYS)
			EXPECT(value.kind != SC_JSON_INVALID);
		if (!(tuple->t_infomask & HEAP_HASNULL) ||
			!att_isnull(i, tuple->t_bits))
		{
			EXPECT(!is_null(value));
			data = check_value(i, value, data);
		}
		else if (record->flags & SC_RECORD_NULLS_ABSENT)
			EXPECT(value.kind == SC_JSON_INVALID);
		else if (!(row->flags & SC_ROW_INCOMPLETE) ||
				 (record->flags & SC_RECORD_ONLY_DEFAULTS))
			EXPECT(is_null(value));
	}
	EXPECT(data == row->tuple + row->len);
}

/* ---- Records ---- */

static size_t
count_feeds(const char *text, size_t len)
{
	size_t count = 0;

	for (size_t i = 0; i < len; i++)
		count += text[i] == '\n';
	return count;
}

/* Add the records of a batch whose text starts at *offset of the input. */
static void
take_batch(ScBatch *batch, const char *input, size_t *offset, Records *records)
{
	for (uint32_t i = 0; i < batch->split.nrecords; i++)
	{
		const ScRecord *record = &batch->split.records[i];
		ScRecordView view = sc_batch_record(batch, i);
		uint32_t feeds = record->counted + 1 -
						 (i > 0 ? record[-1].counted : 0);
		size_t len = record->next - view.start;

		EXPECT(memcmp(view.text + view.start, input + *offset, len) == 0);
		EXPECT(feeds == count_feeds(input + *offset, len) ||
			   batch->status == SC_BATCH_END);
		EXPECT(batch->free_form || feeds == 1);
		for (size_t at = view.end; at < record->next; at++)
			EXPECT(view.text[at] != '\0' &&
				   strchr("[,] \t\r\n", view.text[at]));

		if (view.end > view.start)
			records->spans[records->count++] = (Span){*offset,
													  view.end - view.start};
		*offset += len;

		if (i == batch->nbuilt)
			sc_jsonl_build(&layout, batch, BLCKSZ);
		view = sc_batch_record(batch, i);
		check_row(&view, &sc_batch_rows(batch)[i]);
	}
}

static void
read_input(ScText input, size_t chunk_size, bool whole_lines, Records *records)
{
	Trickle source = trickle(input.data, input.len, chunk_size);
	ScJsonlSplitter splitter;
	ScChunker chunker = {.stream = &source.stream,
						 .splitter = &splitter.base,
						 .kernel = rules.json.kernel,
						 .chunk_size = chunk_size,
						 .max_line_size = MOST_INPUT,
						 .validate_utf8 = true,
						 .tolerant = true};
	ScBatch batch = {0};
	size_t offset = 0;

	sc_jsonl_splitter_init(&splitter, whole_lines);
	records->count = 0;
	while (batch.status == SC_BATCH_MORE)
	{
		if (sc_chunker_fill(&chunker, &batch) == SC_PROGRESS_DONE)
			take_batch(&batch, input.data, &offset, records);
	}
	records->status = batch.status;
	EXPECT(batch.status == SC_BATCH_END ? offset == input.len
										: splitter.fault != SC_FAULT_NONE);

	sc_batch_free(&batch);
	sc_chunker_free(&chunker);
}

/* If the input is a valid array that starts with an object, it is split so. */
static void
check_array(ScText input, const Records *records)
{
	static char text[MOST_INPUT + SC_PADDING];
	ScJsonIndex index;
	ScJsonScan scan;
	size_t count = 0;

	memcpy(text, input.data, input.len);
	scan = sc_json_scan(&index, rules.json.kernel, text, input.len);
	if (sc_json_document(rules.json.kernel, text, input.len).kind !=
			SC_JSON_ARRAY ||
		!sc_json_accept(&scan, '[') || scan.token != '{')
		return;

	EXPECT(records->status == SC_BATCH_END);
	while (count < records->count &&
		   sc_jsonl_is_blank(text + records->spans[count].start,
							 records->spans[count].len))
		count++;
	do
	{
		ScJsonValue value = sc_json_with_quotes(sc_json_value(&scan));

		EXPECT(count < records->count);
		EXPECT(text + records->spans[count].start == value.text);
		EXPECT(records->spans[count++].len == value.len);
	} while (sc_json_accept(&scan, ','));
	EXPECT(count == records->count);
}

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static Records at_once;
	static Records in_pieces;
	ScText input;
	bool whole_lines;

	if (size < SETUP_BYTES || size >= MOST_INPUT)
		return -1;
	if (rules.keys == NULL)
		set_up();
	input = (ScText){(const char *) data + SETUP_BYTES, size - SETUP_BYTES};
	whole_lines = data[0] & 1;
	rules.nnull_words = data[0] >> 1 & 1;
	rules.is_spelled = rules.nnull_words > 0;

	read_input(input, MOST_INPUT, whole_lines, &at_once);
	read_input(input, 1 + data[1], whole_lines, &in_pieces);
	EXPECT(at_once.status == in_pieces.status);
	EXPECT(at_once.count == in_pieces.count);
	EXPECT(memcmp(at_once.spans, in_pieces.spans,
				  at_once.count * sizeof(Span)) == 0);
	if (!whole_lines)
		check_array(input, &at_once);
	return 0;
}
