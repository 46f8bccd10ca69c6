/*-------------------------------------------------------------------------
 *
 * pipeline_test.c
 *	  The input pipeline, with more threads than cores and tiny chunks.
 *
 * Whatever the chunks and threads, every row must come out once, in order, as
 * the right tuple.  Run under ThreadSanitizer, this also looks for races.
 *
 *-------------------------------------------------------------------------
 */
#include <stdio.h>
#include <stdlib.h>

#include "read/pipeline.h"
#include "streams.h"
#include "syntax/delimited/field.h"
#include "syntax/delimited/splitter.h"
#include "value/base/families.h"

#define ROWS 1500
#define HEADER_SIZE 24

static const ScDialect csv = {
	SC_PROTECT_QUOTES, ",", 1, '"', '"', '\n', '\n', false};
static char text[ROWS * 64];
static size_t text_len;

/* Row n holds n, and n % 20 line breaks in quotes. */
static void
make_text(void)
{
	for (int n = 0; n < ROWS; n++)
		text_len +=
			(size_t) snprintf(text + text_len, sizeof(text) - text_len,
							  "%d,\"%.*s\"\"\"\n", n, n % 20,
							  "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n");
}

static void
check_row(const ScRow *row, int32_t n)
{
	const char *data = row->tuple + HEADER_SIZE;
	uint32_t breaks = (uint32_t) n % 20;

	EXPECT(row->flags == 0 && row->len == HEADER_SIZE + 4 + 1 + breaks + 1);
	EXPECT(memcmp(data, &n, 4) == 0);
	EXPECT(strspn(data + 5, "\n") == breaks && data[5 + breaks] == '"');
}

/* Take rows until "wanted" have come or the input ends; returns the status. */
static ScBatchStatus
consume(ScPipeline *pipeline, int *rows, int wanted)
{
	ScBatchStatus status = SC_BATCH_MORE;

	while (status == SC_BATCH_MORE && *rows < wanted)
	{
		ScBatch *batch;

		if (sc_pipeline_poll(pipeline, &batch) != SC_PROGRESS_DONE)
			continue;
		for (uint32_t i = 0; i < batch->split.nrecords; i++)
		{
			if (i == batch->nbuilt)
				sc_delimited_build(pipeline->layout, batch, 1000);
			check_row(&sc_batch_rows(batch)[i], (*rows)++);
		}
		status = batch->status;
		sc_pipeline_release(pipeline);
	}
	return status;
}

static void
run(Trickle source, size_t chunk_size, int threads, int wanted)
{
	ScColumn columns[] = {{.field = 0,
						   .type = {.parse = sc_parse_int4, .verbatim = -1}},
						  {.field = 1,
						   .varwidth = true,
						   .type = {.packable = true, .verbatim = 100}}};
	ScFieldRules rules = {.kernel = sc_kernel_best(), .dialect = &csv};
	ScDelimitedSplitter splitter;
	ScLayout layout = {.build = sc_delimited_build,
					   .rules = &rules,
					   .columns = columns,
					   .ncolumns = 2,
					   .varwidth_columns = 1,
					   .nfields = 2,
					   .slack = 32,
					   .max_line_size = 1000};
	ScPipeline pipeline = {.layout = &layout,
						   .chunker = {.stream = &source.stream,
									   .kernel = rules.kernel,
									   .splitter = &splitter.base,
									   .chunk_size = chunk_size,
									   .max_line_size = 1000,
									   .validate_utf8 = true}};
	ScBatchStatus status;
	int rows = 0;

	sc_delimited_splitter_init(&splitter, rules.kernel,
							   &(ScLineRules){.dialect = csv}, false);
	sc_pipeline_init(&pipeline);
	consume(&pipeline, &rows, 1);
	if (threads > 1)
		sc_pipeline_spread(&pipeline, threads);
	EXPECT(pipeline.pool.nhelpers == threads - 1);
	EXPECT((pipeline.ring.data != NULL) ==
		   (threads > 1 && source.stream.backend_only));

	status = consume(&pipeline, &rows, wanted);
	if (wanted > ROWS)
	{
		EXPECT(rows == ROWS);
		EXPECT(status == (source.ending == SC_READ_END ? SC_BATCH_END
													   : SC_BATCH_FAILURE));
	}
	sc_pipeline_free(&pipeline);
}

int
main(void)
{
	static const size_t chunk_sizes[] = {3, 64, 1000};
	static const int thread_counts[] = {1, 2, 8};

	make_text();
	for (int i = 0; i < 3 * 3 * 2; i++)
	{
		size_t chunk_size = chunk_sizes[i % 3];
		int threads = thread_counts[i / 3 % 3];
		Trickle source = trickle(text, text_len, 100);

		source.stream.backend_only = i >= 3 * 3;
		run(source, chunk_size, threads, ROWS + 1);

		/* Stop in mid-stream, as on an error. */
		run(source, chunk_size, threads, ROWS / 10);

		source.ending = SC_READ_FAILED;
		run(source, 64 * chunk_size, threads, ROWS + 1);
	}
	return 0;
}
