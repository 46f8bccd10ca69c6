/*-------------------------------------------------------------------------
 *
 * footer.c
 *	  A layer of a stream that drops the last lines.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/delimited/footer.h"

#define READ_SIZE ((size_t) 64 * 1024)

/* DOS programs put this byte after the last line. */
#define END_OF_FILE '\032'

static bool
is_line_break(char c)
{
	return c == '\r' || c == '\n';
}

/* Does a line that is not empty start here? */
static bool
starts_line(const ScFooter *self, size_t at)
{
	const char *data = self->buffer.data;
	ScText newline = self->newline;

	if (is_line_break(data[at]) || data[at] == END_OF_FILE)
		return false;
	if (at == 0)
		return true;
	if (newline.len == 0)
		return is_line_break(data[at - 1]);
	return at >= newline.len &&
		   memcmp(data + at - newline.len, newline.data, newline.len) == 0;
}

/* Only the new bytes are looked at, and from the end, so this takes little. */
static void
note_starts(ScFooter *self, size_t from)
{
	size_t found[SC_MAX_FOOTER_LINES + 1];
	int wanted = self->lines + (self->has_marker ? 1 : 0);
	int count = 0;

	for (size_t at = self->len; at > from && count < wanted; at--)
	{
		if (starts_line(self, at - 1))
			found[count++] = at - 1;
	}
	for (int i = 0; i < self->nstarts && count < wanted; i++)
		found[count++] = self->starts[i];

	memcpy(self->starts, found, (size_t) count * sizeof(size_t));
	self->nstarts = count;
}

static bool
ends_with_marker(const ScFooter *self)
{
	const char *last = self->buffer.data + self->starts[0];
	size_t len = self->len - self->starts[0];

	return len >= 2 && memcmp(last, "\\.", 2) == 0 &&
		   (len == 2 || is_line_break(last[2]));
}

/* Everything before this offset is certainly no part of the footer. */
static size_t
safe_end(const ScFooter *self)
{
	if (self->passes_all)
		return self->len;
	return self->nstarts == 0 ? 0 : self->starts[self->nstarts - 1];
}

static ScReadStatus
refill(ScFooter *self)
{
	ScStream *upstream = self->stream.upstream;
	size_t held = self->len - self->next;
	ScReadStatus status;
	size_t got;

	if (self->next > 0)
	{
		memmove(self->buffer.data, self->buffer.data + self->next, held);
		for (int i = 0; i < self->nstarts; i++)
			self->starts[i] -= self->next;
		self->next = 0;
		self->len = held;
	}

	if (held > self->most_held ||
		!sc_buffer_reserve(&self->buffer, held + READ_SIZE))
	{
		self->passes_all = true;
		return SC_READ_LATER;
	}

	status = upstream->read(upstream, self->buffer.data + held, READ_SIZE,
							&got);
	self->len += got;
	note_starts(self, held);

	/* The line that was held in case of a marker is a row after all. */
	if (status == SC_READ_END && self->nstarts > self->lines &&
		!ends_with_marker(self))
		self->nstarts = self->lines;
	return status;
}

static ScReadStatus
footer_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	ScFooter *self = (ScFooter *) stream;
	ScReadStatus status = SC_READ_LATER;

	if (self->passes_all && self->next == self->len)
		return stream->upstream->read(stream->upstream, dest, room, len);
	if (self->next == safe_end(self))
		status = refill(self);

	sc_assert(self->next <= safe_end(self));
	*len = sc_min(room, safe_end(self) - self->next);
	if (*len == 0)
		return status == SC_READ_DATA ? SC_READ_LATER : status;

	memcpy(dest, self->buffer.data + self->next, *len);
	self->next += *len;
	return SC_READ_DATA;
}

void
sc_footer_init(ScFooter *footer, ScStream *upstream, int lines, ScText newline,
			   size_t most_held)
{
	sc_assert(lines > 0 && lines <= SC_MAX_FOOTER_LINES);
	*footer = (ScFooter){.stream = {.read = footer_read, .upstream = upstream},
						 .lines = lines,
						 .newline = newline,
						 .most_held = most_held};
}
