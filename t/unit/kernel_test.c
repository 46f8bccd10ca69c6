/*-------------------------------------------------------------------------
 *
 * kernel_test.c
 *	  Test every kernel against the reference, and the reference against
 *	  examples.
 *
 * An argument multiplies the number of random cases.
 *
 *-------------------------------------------------------------------------
 */
#include <stdio.h>
#include <stdlib.h>

#include "kernel_check.h"
#include "kernel_reference.h"

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))
#define NSPECIALS 9

static const ScDialect *const text = &dialects[0];
static const ScDialect *const csv = &dialects[4];
static const ScDialect *const csv_backslash = &dialects[7];
static const ScDialect *const csv_leading = &dialects[11];

typedef struct Buffer
{
	char data[MAX_INPUT];
	size_t len;
} Buffer;

static void
require(bool holds, const char *what)
{
	if (!holds)
	{
		fprintf(stderr, "failed: %s\n", what);
		exit(1);
	}
}

static size_t
random_below(size_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return (state >> 33) % limit;
}

static void
append(Buffer *b, const char *bytes, size_t len)
{
	memcpy(b->data + b->len, bytes, len);
	b->len += len;
}

static void
append_run(Buffer *b, char byte, size_t len)
{
	memset(b->data + b->len, byte, len);
	b->len += len;
}

/* Append one of the NSPECIALS things that mean something to the splitter. */
static void
append_special(Buffer *b, const ScDialect *dialect, size_t which)
{
	const char bytes[NSPECIALS - 1] = {dialect->quote,
									   dialect->escape,
									   dialect->delimiter[0],
									   '\n',
									   '\r',
									   '\\',
									   '.',
									   ' '};

	if (which < lengthof(bytes))
		append_run(b, bytes[which], 1);
	else
		append(b, dialect->delimiter, dialect->delimiter_len);
}

static void
test_choice_of_kernel(void)
{
	require(sc_kernel_best() == kernels_under_test()[0],
			"the best kernel is the first usable one");
	require(sc_kernel_named("portable")->usable(), "portable runs anywhere");
	require(sc_kernel_named("auto") == NULL, "an unknown name finds nothing");
}

#ifdef __x86_64__
static void
test_avx512_needs_every_feature(void)
{
	char *features = strdup(emulated_avx512_target);

	require(strstr(features, "avx512f") != NULL, "the target is known");
	for (char *f = strtok(features, ","); f != NULL; f = strtok(NULL, ","))
	{
		emulated_missing_feature = f;
		require(!emulated_avx512.usable(), f);
	}
	emulated_missing_feature = "";
	require(emulated_avx512.usable(), "avx512 runs with all its features");
	free(features);
}
#endif

/* What built-in COPY gives, and what stray_quotes 'literal' is meant to. */
static void
test_decoding_examples(void)
{
	const struct
	{
		const ScDialect *dialect;
		const char *field;
		const char *value;
	} examples[] = {
		{csv, "a\"b,c\"d", "ab,cd"},
		{csv, "a\"\"b", "ab"},
		{csv, "\"a\"\"b\"", "a\"b"},
		{csv_backslash, "\"a\"\"b\"", "ab"},
		{csv_backslash, "\"a\\\"b\\\\c\\d\"", "a\"b\\c\\d"},
		{csv_backslash, "e\\\"f\"", "e\\f"},
		{csv_leading, "3\" nail", "3\" nail"},
		{csv_leading, "\"a\"\"b\"c\"", "a\"bc\""},
		{text, "\\b\\f\\n\\r\\t\\v\\\\", "\b\f\n\r\t\v\\"},
		{text, "\\501\\1011\\78", "AA1\a8"},
		{text, "\\x41\\x4A1\\x9g\\xg", "AJ1\tgxg"},
		{text, "\\X41\\8\\N\\", "X418N"},
	};

	for (size_t i = 0; i < lengthof(examples); i++)
	{
		const ScDialect *dialect = examples[i].dialect;
		const char *field = examples[i].field;
		char value[32] = {0};
		bool suspect = false;

		if (dialect == text)
			reference_kernel.unescape(field, strlen(field), value, &suspect);
		else
			reference_kernel.unquote(dialect, field, strlen(field), value);
		require(strcmp(value, examples[i].value) == 0 && !suspect, field);
		check_decode(dialect, field, strlen(field));
	}
}

/* The comparison forgives a needless SC_FIELD_INTRICATE, but it costs time. */
static void
test_ordinary_quoting_is_not_intricate(const ScKernel *kernel,
									   const ScDialect *dialect)
{
	static const char row[] = "\"a,\nb\",\"\",\"cd\"\r\n\"\"\n";
	static ScField fields[MAX_INPUT];
	static ScRecord records[MAX_INPUT];
	ScSplit split = {.fields = fields, .records = records};
	Buffer b = {0};

	/* The length is odd, so every byte comes to every place in a block. */
	for (int i = 0; i < 64; i++)
		append(&b, row, strlen(row));
	kernel->split(dialect, &split, b.data, b.len);
	require(split.nfields == 4 * 64 && split.nrecords == 2 * 64, "counts");
	require(records[0].flags == SC_RECORD_CRLF && records[127].counted == 64,
			"records");
	for (uint32_t i = 0; i < split.nfields; i++)
		require((fields[i] & ~SC_FIELD_OFFSET) == SC_FIELD_ENCODED, "flags");
}

/*
 * Move each pair of special things across the edge of a block, and across the
 * end of a call, at the start of a field, in its middle, and inside quotes.
 */
static void
test_pairs_at_edges(const ScDialect *dialect)
{
	for (size_t i = 0; i < (size_t) NSPECIALS * NSPECIALS * 3 * 3; i++)
	{
		size_t place = i % 3;
		size_t at = 62 + i / 3 % 3;
		size_t pair = i / 9;
		Buffer b = {0};

		append_run(&b, place == 0 ? dialect->quote : 'a', 1);
		/* The letter decides which garbage follows the input. */
		append_run(&b, (char) ('A' + random_below(26)), at - 2);
		append_run(&b, place == 1 ? dialect->terminator : 'a', 1);
		append_special(&b, dialect, pair / NSPECIALS);
		append_special(&b, dialect, pair % NSPECIALS);
		check_split(dialect, b.data, b.len, at + 1, MAX_INPUT);
		check_decode(dialect, b.data, b.len);

		append_run(&b, dialect->quote, 1);
		append_run(&b, dialect->terminator, 1);
		check_split(dialect, b.data, b.len, MAX_INPUT, 1);
		check_decode(dialect, b.data, b.len);
	}
}

/*
 * A single special byte in every place, with the buffer ending at it or not.
 */
static void
test_lone_bytes(const ScDialect *dialect)
{
	for (size_t i = 0; i < (size_t) 200 * NSPECIALS; i++)
	{
		Buffer b = {0};

		append_run(&b, 'a', i / NSPECIALS);
		check_encode(dialect, b.data, b.len);
		append_special(&b, dialect, i % NSPECIALS);
		append_run(&b, 'b', random_below(2) * random_below(70));
		check_encode(dialect, b.data, b.len);
		check_decode(dialect, b.data, b.len);
		append_run(&b, '\n', 1);
		check_split(dialect, b.data, b.len, MAX_INPUT, 1);
	}
}

/* The same pairs deep in a long field, where the splitter takes short cuts. */
static void
test_pairs_in_long_fields(const ScDialect *dialect)
{
	for (size_t i = 0; i < (size_t) NSPECIALS * NSPECIALS * 8; i++)
	{
		size_t pair = i / 8;
		size_t edge = 64 * (4 + random_below(3));
		Buffer b = {0};

		append_run(&b, i & 1 ? dialect->quote : ' ', 1);
		append_run(&b, i & 2 ? 'a' : ' ', edge - 2);
		append_special(&b, dialect, pair / NSPECIALS);
		append_run(&b, 'a', i & 4 ? 64 : 0);
		append_special(&b, dialect, pair % NSPECIALS);
		append_run(&b, 'a', random_below(2) * 130);
		append_run(&b, dialect->terminator, 1);
		check_split(dialect, b.data, b.len, MAX_INPUT, 1);
		check_decode(dialect, b.data, b.len);
	}
}

/* Every byte after a backslash, and every byte in a value. */
static void
test_every_byte(void)
{
	for (int i = 0; i < 256; i++)
	{
		const char c = (char) i;
		const char field[] = {c, '\\', c, '\\', 'x', c, '\\', '1', c};

		check_decode(text, field, 3);
		check_decode(text, field, sizeof(field));
		for (size_t d = 0; d < ndialects; d++)
			check_encode(&dialects[d], field, 1);
	}
}

/* Every entry of the shuffle tables, in every group of a block. */
static void
test_every_shuffle(void)
{
	for (int mask = 0; mask < 256; mask++)
	{
		char bytes[64];

		for (int i = 0; i < 64; i++)
			bytes[i] = (char) ((mask >> i % 8) & 1 ? '"' : 'A' + i % 26);
		check_encode(csv, bytes, sizeof(bytes));
		check_decode(csv_backslash, bytes, sizeof(bytes));
	}
}

/* Each text has its own few specials, density and lengths of runs. */
static void
random_text(Buffer *b, const ScDialect *dialect)
{
	static const char plain[] = "abfnrtvx0137 8A\t\b\v\xC3";
	size_t len = random_below((size_t) 16 << random_below(6));
	size_t sparseness = (size_t) 1 << random_below(8);
	size_t palette[NSPECIALS];
	size_t colours = 1 + random_below(NSPECIALS);
	size_t nplain = 1 + random_below(sizeof(plain));

	for (size_t i = 0; i < colours; i++)
		palette[i] = random_below(NSPECIALS);
	b->len = 0;
	while (b->len < len)
	{
		size_t which = palette[random_below(colours)];
		size_t run = random_below(60) == 0 ? random_below(140) : 1;

		if (random_below(sparseness) != 0)
			append_run(b, plain[random_below(nplain)], 1);
		else
		{
			while (run-- > 0)
				append_special(b, dialect, which);
		}
	}
}

static void
test_random_text(const ScDialect *dialect, size_t count)
{
	Buffer b;

	for (size_t i = 0; i < count; i++)
	{
		random_text(&b, dialect);
		check_split(dialect, b.data, b.len, MAX_INPUT, 1);
		check_split(dialect, b.data, b.len, random_below(64), 1 + i % 130);
		check_decode(dialect, b.data, b.len);
		check_encode(dialect, b.data, b.len);
	}
}

/* Every first byte, with each kind of byte after it, around a block's edge. */
static void
test_utf8_sequences(void)
{
	static const char kinds[] =
		"\x00\x7F\x80\x8F\x90\x9F\xA0\xBF\xC2\xD0\xE1\xF1";
	static const char *const tails[] = {"\x80\xBF", "\xBFz", "z\x80"};

	for (size_t i = 0; i < 256 * (sizeof(kinds) - 1) * lengthof(tails); i++)
	{
		Buffer b = {0};

		append_run(&b, 'a', random_below(2) * 60 + random_below(5));
		append_run(&b, (char) i, 1);
		append_run(&b, kinds[i / 256 / lengthof(tails)], 1);
		append(&b, tails[i / 256 % lengthof(tails)], 2);
		check_utf8(b.data, b.len - random_below(4));
		append_run(&b, 'a', 70);
		check_utf8(b.data, b.len);
	}
}

static void
test_random_utf8(size_t count)
{
	static const char *const characters[] = {
		"\x01",
		"\x7F",
		"\xC2\x80",
		"\xDF\xBF",
		"\xE0\xA0\x80",
		"\xED\x9F\xBF",
		"\xEE\x80\x80",
		"\xEF\xBF\xBF",
		"\xF0\x90\x80\x80",
		"\xF3\xBF\xBF\xBF",
		"\xF4\x8F\xBF\xBF",
	};

	for (size_t i = 0; i < count; i++)
	{
		size_t gap = (size_t) 1 << random_below(8);
		Buffer b = {0};

		while (b.len < 300)
		{
			const char *character =
				characters[random_below(lengthof(characters))];

			append_run(&b, 'a', random_below(gap));
			append(&b, character, strlen(character));
		}
		require(reference_kernel.validate_utf8(b.data, b.len) == b.len,
				"the characters at the limits are valid");
		check_utf8(b.data, random_below(b.len + 1));
		b.data[random_below(b.len)] = (char) random_below(256);
		check_utf8(b.data, b.len);
	}
}

int
main(int argc, char **argv)
{
	size_t effort = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;

	test_choice_of_kernel();
#ifdef __x86_64__
	test_avx512_needs_every_feature();
#endif
	test_decoding_examples();
	test_every_byte();
	test_every_shuffle();
	test_lone_bytes(text);
	test_lone_bytes(csv);
	test_lone_bytes(csv_backslash);
	for (size_t d = 0; d < ndialects; d++)
	{
		test_pairs_at_edges(&dialects[d]);
		test_pairs_in_long_fields(&dialects[d]);
		test_random_text(&dialects[d], 520 * effort);
	}
	test_utf8_sequences();
	test_random_utf8(3000 * effort);

	for (const ScKernel *const *k = kernels_under_test(); *k != NULL; k++)
	{
		test_ordinary_quoting_is_not_intricate(*k, csv);
		test_ordinary_quoting_is_not_intricate(*k, csv_backslash);
		test_ordinary_quoting_is_not_intricate(*k, csv_leading);
		printf("%s%s: ok\n", (*k)->name,
			   sc_kernel_named((*k)->name) == *k ? "" : " (emulated)");
	}
	return 0;
}
