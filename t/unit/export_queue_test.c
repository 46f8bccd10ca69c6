/*-------------------------------------------------------------------------
 *
 * export_queue_test.c
 *	  The pipeline of COPY TO, with tiny batches and more threads than cores.
 *
 * Made-up pages of (id int4, note text) go in.  What comes out must be the
 * lines that printf() makes of the same rows: all of them, or after an error
 * exactly those before it.  Some notes are stored out of line.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "export/queue.h"
#include "kernel/instances.h"
#include "syntax/delimited/print.h"
#include "syntax/print_stored.h"

#define ROWS 6000
#define ROWS_PER_PAGE 7
#define LONGEST_NOTE 300
#define TUPLE_HEADER 24
#define TUPLE_ROOM (TUPLE_HEADER + 8 + LONGEST_NOTE + 4)
#define OUTPUT_ROOM ((size_t) ROWS * (LONGEST_NOTE + 100))
#define MAX_BLOCKS 256
#define EXTERNAL_EVERY 13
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
			"a helper called the server");
}

static void
resize(ScPrintServer *server, ScPrintBuffer *buffer, size_t room)
{
	int slot = 0;

	require_backend();
	while (blocks[slot] != buffer->data)
		require(++slot < MAX_BLOCKS, "too many buffers");
	buffer->data = blocks[slot] = realloc(buffer->data, room + SC_PADDING);
	buffer->room = room;
}

static void
output_id(ScPrintServer *server, const ScPrintColumn *column,
		  const char *stored, ScPrintBuffer *into)
{
	int id = (int) sc_stored_word(stored);

	require_backend();
	if (id == current.bad_id)
		longjmp(on_error, 1);
	into->len = (size_t) sprintf(into->data, "%d", id);
}

static void
write_bytes(ScQueueServer *server, const char *data, size_t len)
{
	require_backend();
	require(output_len + len <= OUTPUT_ROOM, "too much output");
	memcpy(output + output_len, data, len);
	output_len += len;
}

static void
check_for_interrupts(ScQueueServer *server)
{
	require_backend();
}

static uint32_t
make_note(int id, char *note)
{
	uint32_t len = 1 + (uint32_t) id * 37 % (id % 5 == 0 ? LONGEST_NOTE : 20);

	memset(note, 'a' + id % 26, len);
	if (id % 3 == 0)
		note[len / 2] = ',';
	return len;
}

/* Our TOAST pointers have the row's id where the server's have a size. */
static void
fetch_into(ScQueueServer *server, const char *pointer, char *dest)
{
	int id = (int) sc_stored_word(pointer + SC_TOAST_POINTER_BODY);
	uint32_t header = (make_note(id, dest + 4) + 4) << 2;

	require_backend();
	memcpy(dest, &header, sizeof(header));
}

static const char *
fetch(ScPrintServer *server, const char *pointer)
{
	static char value[4 + LONGEST_NOTE + SC_PADDING];

	fetch_into(NULL, pointer, value);
	return value;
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
	uint32_t len = make_note(id, note);
	char *stored = tuple + TUPLE_HEADER + sizeof(id);
	uint32_t header = len < SC_SHORT_PAYLOAD ? 1 : 4;
	uint32_t size = header == 1 ? (len + 1) << 1 | 1 : (len + 4) << 2;
	bool null = id % 11 == 0;
	const char *quote = id % 3 == 0 && !null ? "\"" : "";

	memset(tuple, 0, TUPLE_ROOM);
	tuple[SC_TUPLE_INFOMASK2] = 2;
	tuple[SC_TUPLE_INFOMASK] = null ? SC_TUPLE_HAS_NULL : 0;
	tuple[SC_TUPLE_HOFF] = TUPLE_HEADER;
	tuple[SC_TUPLE_BITS] = 1;
	memcpy(tuple + TUPLE_HEADER, &id, sizeof(id));
	memcpy(stored, &size, header);
	memcpy(stored + header, note, len);
	if (id % EXTERNAL_EVERY == 0 && !null)
	{
		tuple[SC_TUPLE_INFOMASK] = SC_TUPLE_HAS_EXTERNAL;
		stored[0] = 1;
		stored[1] = SC_TOAST_POINTER_SIZE;
		memcpy(stored + SC_TOAST_POINTER_BODY, &id, sizeof(id));
		memcpy(stored + SC_TOAST_POINTER_EXTINFO, &len, sizeof(len));
	}

	if (id < current.bad_id)
		expected_len += (size_t) sprintf(expected + expected_len,
										 "%d,%s%s%s\n", id, quote,
										 null ? "" : note, quote);
}

static void
scan(ScQueue *queue)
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
	static const ScPrintSyntax syntax = {.print_row = sc_delimited_print_row,
										 .print_tuples =
											 sc_delimited_print_tuples};
	static ScDelimitedStyle style = {.kernel = &sc_kernel_portable,
									 .dialect = {.protection =
													 SC_PROTECT_QUOTES,
												 .delimiter = ",",
												 .delimiter_len = 1,
												 .quote = '"',
												 .escape = '"'},
									 .null = null,
									 .like_null = null};
	static ScPrintPlan plan = {.syntax = &syntax,
							   .state = &style,
							   .columns = columns,
							   .ncolumns = 2,
							   .order = order,
							   .nfields = 2,
							   .in_order = true};

	sc_delimited_prepare(&plan);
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
	else if (current.compression == SC_COMPRESSION_GZIP)
	{
		z_stream gzip = {.next_in = (Bytef *) output,
						 .avail_in = (uInt) output_len,
						 .next_out = (Bytef *) unpacked,
						 .avail_out = OUTPUT_ROOM};

		require(inflateInit2(&gzip, SC_GZIP_WINDOW_BITS) == Z_OK &&
					inflate(&gzip, Z_FINISH) == Z_STREAM_END &&
					gzip.avail_in == 0,
				"not one gzip member");
		len = gzip.total_out;
		text = unpacked;
		inflateEnd(&gzip);
	}
	require(len == expected_len && memcmp(text, expected, len) == 0,
			"wrong output");
}

static void
run(Case test)
{
	static ScQueue queue;
	static ScQueueServer server = {
		.print = {.resize = resize, .fetch = fetch, .output = output_id},
		.write = write_bytes,
		.fetch_into = fetch_into,
		.check_for_interrupts = check_for_interrupts};
	ScQueueConfig config = {.compression = test.compression,
							.level = 1,
							.threads = test.threads,
							.batch_size = test.batch_size,
							.batch_room = sc_max(4 * test.batch_size, 16384),
							.max_columns = 2,
							.batches_before_helpers = 4};

	current = test;
	output_len = expected_len = 0;
	memset(&queue, 0, sizeof(queue));

	sc_queue_open(&queue, &config, make_plan(), &server);
	sc_queue_begin(&queue);
	if (setjmp(on_error) == 0)
		scan(&queue);
	else
		sc_queue_salvage(&queue);
	sc_queue_close(&queue);

	require(sc_queue_threads(&queue) == current.threads,
			"wrong number of threads");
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
		run((Case){threads, sc_max(size, 300), SC_COMPRESSION_GZIP, 2503,
				   NEVER, NEVER});
		run((Case){threads, size, SC_COMPRESSION_ZSTD, 2503, NEVER, NEVER});
	}
	require(printed_by_helpers > 0, "no helper ever printed");
	return 0;
}
