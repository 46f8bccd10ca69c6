/*-------------------------------------------------------------------------
 *
 * kernel_check.c
 *	  Compare every kernel with the reference, for the tests and the fuzzers.
 *
 * Every buffer has exactly the room that kernel.h promises, and then an
 * unmapped page.  Inputs have garbage in their padding, and some start at such
 * a page.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel_check.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernel_reference.h"

/* A multiple of any page size, and enough for the largest array. */
#define ARENA_SIZE ((size_t) 65536)

#define DIALECT(kind, d, q, e, ending, blanks)                                \
	{                                                                         \
		.protection = SC_PROTECT_##kind, .delimiter = {d},                    \
		.delimiter_len = sizeof(d) - 1, .quote = (q), .escape = (e),          \
		.terminator = (ending), .counted = (ending), .trim = (blanks)         \
	}

const ScDialect dialects[] = {
	DIALECT(BACKSLASH, "\t", 0, 0, '\n', false),
	DIALECT(BACKSLASH, "\x01", '"', '"', '\r', false),
	DIALECT(BACKSLASH, "||", 0, 0, '\n', true),
	DIALECT(BACKSLASH, "\xC2\xA6", 0, 0, '\r', false),
	DIALECT(QUOTES, ",", '"', '"', '\n', false),
	DIALECT(QUOTES, ",", '"', '"', '\r', false),
	DIALECT(QUOTES, ",", '"', '"', '\n', true),
	DIALECT(QUOTES, ",", '"', '\\', '\n', false),
	DIALECT(QUOTES, "\xFF", '\x80', '\x80', '\n', false),
	DIALECT(QUOTES, "~|~", '\\', '"', '\r', true),
	DIALECT(QUOTES, ";;;:;;;;", '\'', '\'', '\n', false),
	DIALECT(LEADING_QUOTES, ",", '"', '"', '\n', false),
	DIALECT(LEADING_QUOTES, ",", '"', '\\', '\n', false),
	DIALECT(LEADING_QUOTES, "\t", '"', '"', '\r', true),
	DIALECT(LEADING_QUOTES, " | ", '"', '"', '\n', true),
	DIALECT(LEADING_QUOTES, "::", '"', ' ', '\n', true),
	DIALECT(LEADING_QUOTES, ",", ' ', ' ', '\n', true),
	DIALECT(NOTHING, "\t", '"', '"', '\n', false),
	DIALECT(NOTHING, "~~", 0, 0, '\r', true),
	{SC_PROTECT_QUOTES, ",", 1, '"', '"', .terminator = '\n', .counted = '\r'},
};
const size_t ndialects = sizeof(dialects) / sizeof(dialects[0]);

typedef enum Arena
{
	INPUT_ARENA,
	OUTPUT_ARENA,
	RECORD_ARENA,
	NARENAS
} Arena;

/* What is being checked, for the report. */
typedef struct Case
{
	const ScDialect *dialect;
	const char *data;
	size_t len;
	const ScKernel *kernel;
} Case;

static void
expect(const Case *c, bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "%s: wrong %s", c->kernel->name, what);
	if (c->dialect != NULL)
		fprintf(stderr, " in dialect %td", c->dialect - dialects);
	fprintf(stderr, " for these %zu bytes:\n", c->len);
	for (size_t i = 0; i < c->len; i++)
	{
		uint8_t byte = (uint8_t) c->data[i];

		fprintf(stderr, byte < ' ' || byte > '~' ? "<%02X>" : "%c", byte);
	}
	fputc('\n', stderr);
	abort();
}

const ScKernel *const *
kernels_under_test(void)
{
	static const ScKernel *kernels[8];
	size_t n = 0;

	if (kernels[0] != NULL)
		return kernels;
	for (const ScKernel *const *kernel = sc_kernels; *kernel != NULL; kernel++)
	{
		if ((*kernel)->usable())
			kernels[n++] = *kernel;
	}
#ifdef __x86_64__
	if (sc_kernel_named("avx2")->usable())
		kernels[n] = &emulated_avx512;
#endif
	return kernels;
}

/* The start of ARENA_SIZE bytes between two unmapped stretches. */
static char *
arena_start(Arena arena)
{
	static char *starts[NARENAS];

	if (starts[arena] == NULL)
	{
		char *map = mmap(NULL, 3 * ARENA_SIZE, PROT_NONE,
						 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (map == MAP_FAILED || mprotect(map + ARENA_SIZE, ARENA_SIZE,
										  PROT_READ | PROT_WRITE) != 0)
		{
			perror("could not map a guarded buffer");
			abort();
		}
		starts[arena] = map + ARENA_SIZE;
	}
	return starts[arena];
}

/* Room for "count" entries and their padding, and not a byte more. */
static void *
guarded(Arena arena, size_t count, size_t size)
{
	return arena_start(arena) + ARENA_SIZE - (count + SC_PADDING) * size;
}

/*
 * Copy the first len bytes of the input next to a guard, and pad them with
 * bytes that would matter.  The choices depend on the input alone, so that a
 * failure can be replayed.
 */
static const char *
place_input(const Case *c, size_t len)
{
	static const char garbage[] = "\"\n\\\r,\x80\t7\"\"a\xBF.|\0~";
	size_t seed = len + (len > 0 ? (uint8_t) c->data[len / 2] : 0);
	char *copy = seed % 5 == 0 ? arena_start(INPUT_ARENA)
							   : guarded(INPUT_ARENA, len, 1);

	memcpy(copy, c->data, len);
	for (size_t i = 0; i < SC_PADDING; i++)
		copy[len + i] = garbage[(seed + i) % (sizeof(garbage) - 1)];
	return copy;
}

static bool
flags_agree(const Case *c, uint32_t got, uint32_t want)
{
	return got == want || (c->dialect->delimiter_len > 1 &&
						   got == (want | SC_RECORD_STRAY_QUOTE));
}

static void
compare_splits(const Case *c, const ScSplit *got, const ScSplit *want)
{
	expect(c, got->scanned == want->scanned, "scanned length");
	expect(c, flags_agree(c, got->pending, want->pending), "pending flags");
	expect(c, got->nfields == want->nfields, "number of fields");
	expect(c, got->nrecords == want->nrecords, "number of records");
	for (uint32_t i = 0; i < want->nrecords; i++)
	{
		const ScRecord *record = &got->records[i];

		expect(c,
			   memcmp(record, &want->records[i], offsetof(ScRecord, flags)) ==
					   0 &&
				   flags_agree(c, record->flags, want->records[i].flags),
			   "record");
	}
	for (uint32_t i = 0; i < want->nfields; i++)
	{
		ScField field = want->fields[i];
		ScField cautious = field & SC_FIELD_ENCODED
							   ? field | SC_FIELD_INTRICATE
							   : field;

		expect(c, got->fields[i] == field || got->fields[i] == cautious,
			   "field");
	}
}

void
check_split(const ScDialect *dialect, const char *data, size_t len,
			size_t first, size_t step)
{
	static ScField fields[MAX_INPUT];
	static ScRecord records[MAX_INPUT];
	ScSplit want = {.fields = fields, .records = records};

	reference_kernel.split(dialect, &want, data, len);
	for (const ScKernel *const *k = kernels_under_test(); *k != NULL; k++)
	{
		Case c = {dialect, data, len, *k};
		ScSplit got = {
			.fields = guarded(OUTPUT_ARENA, len, sizeof(ScField)),
			.records = guarded(RECORD_ARENA, len, sizeof(ScRecord)),
		};

		for (size_t fed = first; fed < len; fed += step)
			c.kernel->split(dialect, &got, place_input(&c, fed), fed);
		c.kernel->split(dialect, &got, place_input(&c, len), len);
		compare_splits(&c, &got, &want);
	}
}

/* What a kernel made of a field or a value. */
typedef struct Output
{
	const char *bytes;
	size_t len;
	bool suspect;
} Output;

typedef Output (*Conversion)(const Case *c, const char *input, char *dest);

static Output
decode(const Case *c, const char *field, char *dest)
{
	Output out = {.bytes = dest};

	if (c->dialect->protection == SC_PROTECT_BACKSLASH)
		out.len = c->kernel->unescape(field, c->len, dest, &out.suspect);
	else
		out.len = c->kernel->unquote(c->dialect, field, c->len, dest);
	return out;
}

static Output
encode(const Case *c, const char *value, char *dest)
{
	char *end = c->dialect->protection == SC_PROTECT_BACKSLASH
					? c->kernel->escape(c->dialect, value, c->len, dest)
					: c->kernel->quote(c->dialect, value, c->len, false, dest);

	return (Output){.bytes = dest, .len = (size_t) (end - dest)};
}

static Output
encode_forced(const Case *c, const char *value, char *dest)
{
	char *end = c->kernel->quote(c->dialect, value, c->len, true, dest);

	return (Output){.bytes = dest, .len = (size_t) (end - dest)};
}

static void
check_conversion(Case c, Conversion convert, size_t room, const char *what)
{
	static char buffer[2 * MAX_INPUT + 2];
	Output want;

	if (c.dialect->protection == SC_PROTECT_NOTHING)
		return;
	want = convert(&c, c.data, buffer);
	for (const ScKernel *const *k = kernels_under_test(); *k != NULL; k++)
	{
		char *dest = guarded(OUTPUT_ARENA, room, 1);
		Output got;

		/* Leave nothing of the previous kernel's right answer. */
		memset(dest, '#', room);
		c.kernel = *k;
		got = convert(&c, place_input(&c, c.len), dest);
		expect(&c,
			   got.len == want.len && got.suspect == want.suspect &&
				   memcmp(got.bytes, want.bytes, want.len) == 0,
			   what);
	}
}

void
check_decode(const ScDialect *dialect, const char *field, size_t len)
{
	Case c = {dialect, field, len, &reference_kernel};

	check_conversion(c, decode, len, "decoding");
}

void
check_encode(const ScDialect *dialect, const char *value, size_t len)
{
	Case c = {dialect, value, len, &reference_kernel};

	check_conversion(c, encode, 2 * len + 2, "encoding");
	if (dialect->protection != SC_PROTECT_BACKSLASH)
		check_conversion(c, encode_forced, 2 * len + 2, "forced quoting");
}

void
check_utf8(const char *data, size_t len)
{
	Case c = {.data = data, .len = len};
	size_t want = reference_kernel.validate_utf8(data, len);
	const char *input = place_input(&c, len);

	for (const ScKernel *const *k = kernels_under_test(); *k != NULL; k++)
	{
		c.kernel = *k;
		expect(&c, c.kernel->validate_utf8(input, len) == want,
			   "valid prefix");
	}
}
