/*-------------------------------------------------------------------------
 *
 * ring.c
 *	  A stream that helper threads can read, fed by the backend from one that
 *	  they cannot.
 *
 * The client connection and the server's conversion functions may be used only
 * by the backend's own thread.  The backend pumps their output into the ring
 * whenever it comes by, and the layers above the ring are free to run
 * anywhere.
 *
 *-------------------------------------------------------------------------
 */
#include "io/stream/ring.h"

#include <stdlib.h>

static bool
is_final(ScReadStatus status)
{
	return status == SC_READ_END || status == SC_READ_FAILED;
}

static ScReadStatus
ring_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	ScRing *ring = (ScRing *) stream;

	/*
	 * The writer sets the status after "written", so we must read it before.
	 * Otherwise we could see the end and miss the last bytes.
	 */
	ScReadStatus status = ring->status;
	uint64_t taken = ring->taken;
	size_t at = taken % ring->size;

	sc_assert(ring->written - taken <= ring->size);
	*len = sc_min(sc_min(ring->written - taken, ring->size - at), room);
	if (*len == 0 && ring->bypassed)
		return stream->upstream->read(stream->upstream, dest, room, len);
	if (*len == 0)
		return is_final(status) ? status : SC_READ_LATER;

	memcpy(dest, ring->data + at, *len);
	ring->taken = taken + *len;
	return SC_READ_DATA;
}

bool
sc_ring_insert(ScRing *ring, ScStream **stack, size_t size)
{
	while (*stack != NULL && !(*stack)->backend_only)
		stack = &(*stack)->upstream;
	if (*stack == NULL)
		return true;

	ring->data = malloc(size + SC_PADDING);
	if (ring->data == NULL)
		return false;
	ring->size = size;
	ring->stream = (ScStream){.read = ring_read, .upstream = *stack};
	*stack = &ring->stream;
	return true;
}

void
sc_ring_pump(ScRing *ring)
{
	ScStream *upstream = ring->stream.upstream;

	while (ring->data != NULL && !is_final(ring->status))
	{
		uint64_t written = ring->written;
		size_t at = written % ring->size;
		size_t room = sc_min(ring->size - (written - ring->taken),
							 ring->size - at);
		ScReadStatus status;
		size_t len;

		if (room == 0)
			return;
		status = upstream->read(upstream, ring->data + at, room, &len);
		ring->written = written + len;
		ring->status = status;
		if (status == SC_READ_LATER)
			return;
	}
}

bool
sc_ring_has_news(ScRing *ring)
{
	return ring->written != ring->taken || is_final(ring->status);
}

void
sc_ring_free(ScRing *ring)
{
	free(ring->data);
	ring->data = NULL;
}
