/*-------------------------------------------------------------------------
 *
 * mask_fuzz.c
 *	  Comments, escapes, line endings and footers, however the input arrives.
 *
 * Each of these keeps some state from one piece of input to the next.  So the
 * text is read in pieces and in whole, and both must give the same records.
 *
 *-------------------------------------------------------------------------
 */
#include <stdlib.h>

#include "streams.h"
#include "syntax/delimited/footer.h"
#include "syntax/delimited/splitter.h"

#define SETUP_BYTES 3

/* The input is mapped to these, so that most of its bytes mean something. */
#define ALPHABET "a,\"\\\n\r#-|~\032"

static ScMaskRules
make_mask(uint8_t bits)
{
	static const ScText newlines[] = {{"", 0},
									  {"|", 1},
									  {"|~|", 3},
									  {"\r\n", 2}};
	static const ScText comments[] = {{"", 0},
									  {"#", 1},
									  {"--", 2},
									  {"#-#", 3}};

	return (ScMaskRules){.newline = newlines[bits & 3],
						 .comment = comments[bits >> 2 & 3],
						 .hides_escapes = (bits & 48) == 16,
						 .text_format = bits & 32};
}

static void
put(Output *output, const void *data, size_t len)
{
	len = sc_min(len, MAX_OUTPUT - output->len);
	memcpy(output->data + output->len, data, len);
	output->len += len;
}

static void
put_record(Output *output, const ScBatch *batch, uint32_t index)
{
	ScRecordView view = sc_batch_record(batch, index);
	uint32_t summary[] = {view.end - view.start, view.nfields,
						  view.flags & SC_RECORD_COMMENT};

	put(output, summary, sizeof(summary));
	put(output, view.text + view.start, view.end - view.start);
}

static void
split(const ScMaskRules *mask, Trickle source, size_t chunk_size,
	  Output *output)
{
	ScLineRules rules = {.dialect = {.protection = mask->text_format
													   ? SC_PROTECT_BACKSLASH
													   : SC_PROTECT_QUOTES,
									 .delimiter = ",",
									 .delimiter_len = 1,
									 .quote = '"',
									 .escape = '"'},
						 .mixed_endings = !mask->text_format};
	ScDelimitedSplitter splitter;
	ScChunker chunker = {.stream = &source.stream,
						 .splitter = &splitter.base,
						 .kernel = sc_kernel_best(),
						 .chunk_size = chunk_size,
						 .max_line_size = source.len + 1,
						 .tolerant = true};
	ScBatch batch = {0};

	sc_delimited_splitter_init(&splitter, chunker.kernel, &rules, true);
	splitter.mask = *mask;
	output->len = 0;
	while (batch.status == SC_BATCH_MORE)
	{
		if (sc_chunker_fill(&chunker, &batch) != SC_PROGRESS_DONE)
			continue;
		for (uint32_t i = 0; i < batch.split.nrecords; i++)
			put_record(output, &batch, i);
	}
	sc_batch_free(&batch);
	sc_chunker_free(&chunker);
}

static void
drop_footer(ScText newline, int lines, Trickle source, size_t room,
			Output *output)
{
	static ScFooter footer;

	sc_footer_init(&footer, &source.stream, lines, newline, source.len);
	footer.has_marker = lines % 2 == 0;
	collect(&footer.stream, room, output);
	sc_buffer_free(&footer.buffer);
}

extern int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	static Output whole;
	static Output pieces;
	ScMaskRules mask;
	Trickle at_once;
	Trickle slowly;
	size_t len = size - SETUP_BYTES;
	char *text;

	if (size <= SETUP_BYTES)
		return 0;
	text = malloc(len);
	for (size_t i = 0; i < len; i++)
		text[i] = ALPHABET[input[SETUP_BYTES + i] % strlen(ALPHABET)];
	mask = make_mask(input[0]);
	at_once = trickle(text, len, len);
	slowly = trickle(text, len, 1 + input[1] % 16);

	split(&mask, at_once, len + 1, &whole);
	split(&mask, slowly, 1 + input[2], &pieces);
	EXPECT(output_is(&pieces, whole.data, whole.len));

	drop_footer(mask.newline, 1 + (input[0] >> 6), at_once, len, &whole);
	drop_footer(mask.newline, 1 + (input[0] >> 6), slowly, 1 + input[2],
				&pieces);
	EXPECT(output_is(&pieces, whole.data, whole.len));
	EXPECT(whole.len <= len && memcmp(whole.data, text, whole.len) == 0);

	free(text);
	return 0;
}
