/*-------------------------------------------------------------------------
 *
 * recode.c
 *	  What all layers that work on characters have in common.
 *
 *-------------------------------------------------------------------------
 */
#include "io/encoding/recode.h"

/*
 * Input can be dropped for ever, so one call reads upstream only this often.
 */
#define MAX_FILLS 64

/*
 * Make output from the bytes at hand.  When the reader has too little room for
 * a step, the step writes to the spill buffer, which later calls empty.
 */
static size_t
produce(ScRecoder *recoder, char *dest, size_t room)
{
	ScReadBuffer *spill = &recoder->spill;
	size_t len;

	if (spill->len == 0 && recoder->input.len > 0)
	{
		if (room >= SC_RECODE_MIN_ROOM)
			return recoder->step(recoder, dest, room);
		spill->next = spill->buffer;
		spill->len = recoder->step(recoder, spill->buffer, spill->size);
	}
	len = sc_min(spill->len, room);
	memcpy(dest, spill->next, len);
	sc_read_buffer_skip(spill, len);
	return len;
}

ScReadStatus
sc_recoder_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	ScRecoder *recoder = (ScRecoder *) stream;
	ScReadStatus status = SC_READ_DATA;
	int fills = 0;

	*len = 0;
	while (*len < room && status == SC_READ_DATA)
	{
		size_t had = recoder->input.len;
		size_t made = produce(recoder, dest + *len, room - *len);

		*len += made;
		if (made > 0 || recoder->input.len < had)
			continue;
		if (recoder->ended)
		{
			recoder->truncated = recoder->input.len > 0;
			status = recoder->truncated ? SC_READ_FAILED : SC_READ_END;
			break;
		}
		if (fills++ < MAX_FILLS)
			status = sc_read_buffer_fill(&recoder->input, stream->upstream);
		else
			status = SC_READ_LATER;

		/* A step that was waiting for more input gets one last turn. */
		if (status == SC_READ_END)
		{
			recoder->ended = true;
			status = SC_READ_DATA;
		}
	}
	return *len > 0 ? SC_READ_DATA : status;
}

void
sc_recoder_init(ScRecoder *recoder, ScStream *upstream, ScRecodeStep step)
{
	recoder->stream = (ScStream){.read = sc_recoder_read,
								 .upstream = upstream};
	recoder->step = step;
	recoder->ended = false;
	recoder->truncated = false;
	recoder->input = sc_read_buffer(recoder->buffer, SC_RECODE_BUFFER_SIZE);
	recoder->spill = sc_read_buffer(recoder->spill_buffer, SC_RECODE_MIN_ROOM);
}
