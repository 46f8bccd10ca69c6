/*-------------------------------------------------------------------------
 *
 * chunker_fuzz.c
 *	  The chunker's records against a line-by-line scan of the whole input.
 *
 * The kernels and line.c each know where a line ends and how many line breaks
 * it quotes.  They must agree, in every dialect and however input arrives.
 *
 *-------------------------------------------------------------------------
 */
#include <stdlib.h>

#include "streams.h"
#include "syntax/delimited/splitter.h"

#define SETUP_BYTES 3

static ScLineRules
make_rules(uint8_t bits)
{
	ScLineRules rules = {
		.dialect = {.protection = bits & 3, .delimiter = ",;,", .quote = '"'}};
	bool csv = rules.dialect.protection != SC_PROTECT_BACKSLASH;

	rules.dialect.delimiter_len = bits & 4 ? 3 : 1;
	rules.dialect.escape = bits & 8 ? '\\' : '"';
	rules.dialect.trim = bits & 16;
	rules.mixed_endings = csv && (bits & 32);
	rules.old_marker = bits & 64;
	return rules;
}

/* Returns false at a marker, after which nothing is specified. */
static bool
check_record(ScLineRules *rules, bool cuts, const ScBatch *batch,
			 uint32_t index, const char **rest, const char *end)
{
	const ScRecord *record = &batch->split.records[index];
	ScRecordView view = sc_batch_record(batch, index);
	ScLine line = {0};
	ScVerdict verdict = sc_line_scan(rules, &line, *rest,
									 (size_t) (end - *rest), true);
	bool crlf = view.flags & SC_RECORD_CRLF;

	if (cuts && verdict == SC_LINE_ROW && line.quoted)
		sc_line_abandon_quote(&line);
	if (cuts && line.swallowed)
	{
		EXPECT(view.flags & SC_RECORD_CUT);
		EXPECT(line.stray.line_end == record->next - view.start);
		EXPECT(line.stray.opened_after ==
			   record->counted - (index == 0 ? 0 : record[-1].counted));
		rules->ending = batch->ending;
		*rest += line.stray.line_end;
		return true;
	}

	if (verdict != SC_LINE_ROW)
	{
		/* The reader must have been given a reason to look. */
		EXPECT((view.flags & (SC_RECORD_ODD | SC_RECORD_CUT)) ||
			   crlf != (rules->ending == SC_ENDING_CRLF) || **rest == '\\');
		return false;
	}

	EXPECT(line.next == record->next - view.start);
	EXPECT(line.len - line.dangling == view.end - view.start);
	EXPECT(memcmp(*rest, view.text + view.start, line.next) == 0);
	EXPECT(line.counted ==
		   record->counted - (index == 0 ? 0 : record[-1].counted));
	EXPECT(!line.swallowed || line.ending == SC_ENDING_UNKNOWN ||
		   (view.flags & SC_RECORD_STRAY_QUOTE));

	if (rules->ending == SC_ENDING_UNKNOWN)
		rules->ending = line.ending;
	*rest += line.next;
	return true;
}

extern int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	const char *rest = (const char *) input + SETUP_BYTES;
	const char *end = (const char *) input + size;
	ScLineRules rules;
	Trickle source;
	ScDelimitedSplitter splitter;
	ScChunker chunker = {.kernel = sc_kernel_best(),
						 .max_line_size = size,
						 .validate_utf8 = true,
						 .tolerant = true};
	ScBatch batch = {0};
	bool going = true;

	if (size < SETUP_BYTES)
		return 0;
	rules = make_rules(input[0]);
	source = trickle(rest, size - SETUP_BYTES, 1 + input[1]);
	chunker.stream = &source.stream;
	sc_delimited_splitter_init(&splitter, chunker.kernel, &rules, true);
	splitter.cuts_strays = (input[0] & 128) && rules.mixed_endings &&
						   !rules.old_marker;
	chunker.splitter = &splitter.base;
	chunker.chunk_size = 1 + input[2];

	while (going && batch.status == SC_BATCH_MORE)
	{
		if (sc_chunker_fill(&chunker, &batch) != SC_PROGRESS_DONE)
			continue;
		for (uint32_t i = 0; going && i < batch.split.nrecords; i++)
			going = check_record(&rules, splitter.cuts_strays, &batch, i,
								 &rest, end);
	}
	EXPECT(!going || (batch.status == SC_BATCH_END && rest == end));

	sc_batch_free(&batch);
	sc_chunker_free(&chunker);
	return 0;
}
