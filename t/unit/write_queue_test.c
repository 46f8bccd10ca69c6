/*-------------------------------------------------------------------------
 *
 * write_queue_test.c
 *	  The pipeline of COPY TO, with tiny batches and more threads than cores.
 *
 * Made-up pages of (id int4, note text) go in.  What comes out must be the
 * lines that printf() makes of the same rows: all of them, or after an error
 * exactly those before it.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "syntax/delimited/print_stored.h"
#include "export/write_queue.h"
#include "kernel/instances.h"

#define ROWS 6000
#define ROWS_PER_PAGE 7
#define LONGEST_NOTE 300
#define TUPLE_HEADER 24
#define TUPLE_ROOM (TUPLE_HEADER + 8 + LONGEST_NOTE + 4)
#define OUTPUT_ROOM ((size_t) ROWS * (LONGEST_NOTE + 100))
#define MAX_BLOCKS 256
#define NEVER (ROWS + 1)

typedef struct Case
{
	int threads;
	size_t batch_size;
	ScCompression compression;
	int decline_every; /* the printer declines the multiples of this */
	int bad_id;		   /* the output function fails on this one */
	int last_id;	   /* the scan fails after this one */
} Case;

static Case current;
static jmp_buf on_error;
static pthread_t backend;
static _Atomic int printed_by_helpers;

static void *blocks[MAX_BLOCKS];
static char output[OUTPUT_ROOM];
static size_t output_len;
static char expected[OUTPUT_ROOM];
static size_t expected_len;

static void
require(bool condition, const char *what)
{
	if (condition)
		return;
	fprintf(
		stderr,
		"%s: threads %d, batch %zu, codec %d, declining %d, bad %d, last %d\n",
		what, current.threads, current.batch_size, current.compression,
		current.decline_every, current.bad_id, current.last_id);
	exit(1);
}

static void
require_backend(void)
{
	require(pthread_equal(pthread_self(), backend),
			"a helper called the host");
}

static void
resize(ScPrintHost *host, ScPrintBuffer *buffer, size_t room)
{
	int slot = 0;

	require_backend();
	while (blocks[slot] != buffer->data)
		require(++slot < MAX_BLOCKS, "too many buffers");
	buffer->data = blocks[slot] = realloc(buffer->data, room + SC_PADDING);
	buffer->room = room;
}

static void
spell(ScPrintHost *host, const ScPrintColumn *column, const char *stored,
	  ScPrintBuffer *into)
{
	int id = (int) sc_stored_word(stored);

	require_backend();
	if (id == current.bad_id)
		longjmp(on_error, 1);
	into->len = (size_t) sprintf(into->data, "%d", id);
}

static void
emit(ScWriteHost *host, const char *data, size_t len)
{
	require_backend();
	require(output_len + len <= OUTPUT_ROOM, "too much output");
	memcpy(output + output_len, data, len);
	output_len += len;
}

static void
breathe(ScWriteHost *host)
{
	require_backend();
}

static char *
print_id(const ScValueType *type, const char *stored, size_t size, char *dest)
{
	int id = (int) sc_stored_word(stored);

	if (id % current.decline_every == 0 || id == current.bad_id)
		return NULL;
	if (!pthread_equal(pthread_self(), backend))
		printed_by_helpers++;
	return dest + sprintf(dest, "%d", id);
}

/* Make a row's tuple, and its line if that is to appear. */
static void
make_row(int id, char *tuple)
{
	char note[LONGEST_NOTE + 1] = {0};
	uint32_t len = 1 + (uint32_t) id * 37 % (id % 5 == 0 ? LONGEST_NOTE : 20);
	uint32_t header = len < SC_SHORT_PAYLOAD ? 1 : 4;
	uint32_t size = header == 1 ? (len + 1) << 1 | 1 : (len + 4) << 2;
	bool null = id % 11 == 0;
	const char *quote = id % 3 == 0 && !null ? "\"" : "";

	memset(note, 'a' + id % 26, len);
	if (*quote)
		note[len / 2] = ',';

	memset(tuple, 0, TUPLE_ROOM);
	tuple[SC_TUPLE_INFOMASK2] = 2;
	tuple[SC_TUPLE_INFOMASK] = null ? SC_TUPLE_HAS_NULL : 0;
	tuple[SC_TUPLE_HOFF] = TUPLE_HEADER;
	tuple[SC_TUPLE_BITS] = 1;
	memcpy(tuple + TUPLE_HEADER, &id, sizeof(id));
	memcpy(tuple + TUPLE_HEADER + sizeof(id), &size, header);
	memcpy(tuple + TUPLE_HEADER + sizeof(id) + header, note, len);

	if (id < current.bad_id)
		expected_len += (size_t) sprintf(expected + expected_len,
										 "%d,%s%s%s\n", id, quote,
										 null ? "" : note, quote);
}

static void
scan(ScWriteQueue *queue)
{
	_Alignas(8) char page[ROWS_PER_PAGE * TUPLE_ROOM];
	uint32_t offsets[ROWS_PER_PAGE];
	int id = 1;

	while (id <= ROWS)
	{
		size_t count = 0;

		for (; count < ROWS_PER_PAGE && id <= ROWS && id <= current.last_id;
			 count++)
		{
			offsets[count] = (uint32_t) count * TUPLE_ROOM;
			make_row(id++, page + offsets[count]);
		}
		if (count == 0)
			longjmp(on_error, 1);
		sc_queue_put_tuples(queue, page, count * TUPLE_ROOM, offsets, count);
	}
	sc_queue_finish(queue);
}

static const ScPrintPlan *
make_plan(void)
{
	static const char null[SC_PADDING];
	static int order[] = {0, 1};
	static ScPrintColumn columns[] = {
		{.len = 4,
		 .align_mask = 3,
		 .type = {.print = print_id,
				  .slack = 16,
				  .verbatim = -1,
				  .alphabet = "0123456789"}},
		{.len = -1, .align_mask = 3, .type = {.verbatim = INT32_MAX}},
	};
	static ScPrintPlan plan = {.style = {.dialect = {SC_PROTECT_QUOTES, ",", 1,
													 '"', '"', '\n', '\n',
													 false},
										 .null = null,
										 .like_null = null},
							   .columns = columns,
							   .ncolumns = 2,
							   .order = order,
							   .nfields = 2};

	plan.style.kernel = &sc_kernel_portable;
	sc_print_prepare(&plan);
	return &plan;
}

static void
check_output(void)
{
	static char unpacked[OUTPUT_ROOM];
	const char *text = output;
	size_t len = output_len;

	if (current.compression == SC_COMPRESSION_ZSTD)
	{
		len = ZSTD_decompress(unpacked, OUTPUT_ROOM, output, output_len);
		text = unpacked;
	}
	require(len == expected_len && memcmp(text, expected, len) == 0,
			"wrong output");
}

static void
run(Case test)
{
	static ScWriteQueue queue;
	static ScWriteHost host = {.print = {.resize = resize, .spell = spell},
							   .emit = emit,
							   .breathe = breathe};
	ScWriteConfig config = {test.compression,
							1,
							test.threads,
							test.batch_size,
							sc_max(4 * test.batch_size, 16384),
							2,
							4};

	current = test;
	output_len = expected_len = 0;
	memset(&queue, 0, sizeof(queue));

	sc_queue_open(&queue, &config, make_plan(), &host);
	if (setjmp(on_error) == 0)
		scan(&queue);
	else
		sc_queue_salvage(&queue);
	sc_queue_close(&queue);

	require(queue.pool.nhelpers == current.threads - 1,
			"wrong number of helpers");
	check_output();
	for (int i = 0; i < MAX_BLOCKS; i++)
	{
		free(blocks[i]);
		blocks[i] = NULL;
	}
}

int
main(void)
{
	static const int thread_counts[] = {1, 2, 8};
	static const size_t sizes[] = {1, 300, 3000};

	backend = pthread_self();
	for (int i = 0; i < 9; i++)
	{
		int threads = thread_counts[i / 3];
		size_t size = sizes[i % 3];

		run((Case){threads, size, SC_COMPRESSION_NONE, NEVER, NEVER, NEVER});
		run((Case){threads, size, SC_COMPRESSION_NONE, 701, NEVER, NEVER});
		run((Case){threads, size, SC_COMPRESSION_NONE, 2, NEVER, NEVER});
		run((Case){threads, size, SC_COMPRESSION_NONE, 1999, 5000 + i, NEVER});
		run((Case){threads, size, SC_COMPRESSION_NONE, NEVER, NEVER,
				   5000 + i});
		run((Case){threads, sc_max(size, 300), SC_COMPRESSION_ZSTD, 2503,
				   NEVER, NEVER});
	}
	require(printed_by_helpers > 0, "no helper ever printed");
	return 0;
}
