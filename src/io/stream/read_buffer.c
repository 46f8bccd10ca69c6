/*-------------------------------------------------------------------------
 *
 * read_buffer.c
 *	  Bytes that a layer has read from upstream and not yet used.
 *
 *-------------------------------------------------------------------------
 */
#include "io/stream/read_buffer.h"

ScReadStatus
sc_read_buffer_fill(ScReadBuffer *input, ScStream *upstream)
{
	ScReadStatus status;
	size_t len;

	sc_assert(input->len < input->size);
	memmove(input->buffer, input->next, input->len);
	input->next = input->buffer;
	status = upstream->read(upstream, input->buffer + input->len,
							input->size - input->len, &len);
	input->len += len;
	return status;
}

static ScReadStatus
lookahead_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	ScReadBuffer *input = &((ScLookahead *) stream)->input;
	ScStream *upstream = stream->upstream;
	size_t held = sc_min(input->len, room);
	size_t more = 0;

	if (held == 0)
		return upstream->read(upstream, dest, room, len);

	memcpy(dest, input->next, held);
	sc_read_buffer_skip(input, held);

	/* An end or a failure that is ignored here comes again next time. */
	if (held < room)
		(void) upstream->read(upstream, dest + held, room - held, &more);
	*len = held + more;
	return SC_READ_DATA;
}

void
sc_lookahead_init(ScLookahead *lookahead, ScStream *upstream)
{
	lookahead->stream = (ScStream){.read = lookahead_read,
								   .upstream = upstream};
	lookahead->input = sc_read_buffer(lookahead->buffer, SC_LOOKAHEAD_SIZE);
}
