/*-------------------------------------------------------------------------
 *
 * relay.c
 *	  A stream that helper threads can read, fed by the backend from one that
 *	  they cannot.
 *
 *-------------------------------------------------------------------------
 */
#include "io/relay.h"

#include <stdlib.h>

static bool
is_final(ScReadStatus status)
{
	return status == SC_READ_END || status == SC_READ_FAILED;
}

static ScReadStatus
relay_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	ScRelay *relay = (ScRelay *) stream;
	ScReadStatus status =
		relay->status; /* before "written", as it is set after */
	uint64_t taken = relay->taken;
	size_t at = taken % relay->size;

	*len = sc_min(sc_min(relay->written - taken, relay->size - at), room);
	if (*len == 0 && relay->bypassed)
		return stream->upstream->read(stream->upstream, dest, room, len);
	if (*len == 0)
		return is_final(status) ? status : SC_READ_LATER;

	memcpy(dest, relay->ring + at, *len);
	relay->taken = taken + *len;
	return SC_READ_DATA;
}

bool
sc_relay_insert(ScRelay *relay, ScStream **stack, size_t size)
{
	while (*stack != NULL && !(*stack)->backend_only)
		stack = &(*stack)->upstream;
	if (*stack == NULL)
		return true;

	relay->ring = malloc(size + SC_PADDING);
	if (relay->ring == NULL)
		return false;
	relay->size = size;
	relay->stream = (ScStream){.read = relay_read, .upstream = *stack};
	*stack = &relay->stream;
	return true;
}

void
sc_relay_pump(ScRelay *relay)
{
	ScStream *upstream = relay->stream.upstream;

	while (relay->ring != NULL && !is_final(relay->status))
	{
		uint64_t written = relay->written;
		size_t at = written % relay->size;
		size_t room = sc_min(relay->size - (written - relay->taken),
							 relay->size - at);
		ScReadStatus status;
		size_t len;

		if (room == 0)
			return;
		status = upstream->read(upstream, relay->ring + at, room, &len);
		relay->written = written + len;
		relay->status = status;
		if (status == SC_READ_LATER)
			return;
	}
}

bool
sc_relay_has_news(ScRelay *relay)
{
	return relay->written != relay->taken || is_final(relay->status);
}

void
sc_relay_free(ScRelay *relay)
{
	free(relay->ring);
	relay->ring = NULL;
}
