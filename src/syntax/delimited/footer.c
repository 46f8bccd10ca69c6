/*-------------------------------------------------------------------------
 *
 * footer.c
 *	  A layer of a stream that drops the last lines.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/delimited/footer.h"

#include "syntax/delimited/line.h"

#define READ_SIZE ((size_t) 64 * 1024)

/* DOS programs put this byte after the last line. */
#define END_OF_FILE '\032'

/* This much of a run of empty lines stays in the buffer, before its gap. */
#define KEPT_OF_RUN 16

/* Empty lines whose endings follow no pattern may take up this much. */
#define LONGEST_BLANK_TAIL ((size_t) 1024 * 1024)

static bool
is_filler(char c)
{
	return sc_is_line_break(c) || c == END_OF_FILE;
}

/* Does a line that is not empty start here? */
static bool
starts_line(const ScFooter *self, size_t at)
{
	const char *data = self->buffer.data;
	ScText newline = self->newline;

	if (is_filler(data[at]))
		return false;
	if (at == 0)
		return true;
	if (newline.len == 0)
		return sc_is_line_break(data[at - 1]);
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

/*
 * Empty lines may be values, so they cannot be dropped, and there may be any
 * number of them.  Turn a run of them at the end of the buffer into a gap.
 */
static void
fold_empty_lines(ScFooter *self, size_t from)
{
	const char *data = self->buffer.data;
	ScGap *gap = self->ngaps > 0 ? &self->gaps[self->ngaps - 1] : NULL;
	size_t floor = gap != NULL ? gap->at : 0;
	size_t start = self->len;
	size_t folded;

	while (start > from && is_filler(data[start - 1]))
		start--;
	self->blank_tail = (start == from ? self->blank_tail : 0) + self->len -
					   start;

	start = self->len;
	while (start > floor && start > 2 && is_filler(data[start - 1]) &&
		   data[start - 1] == data[start - 3])
		start--;
	if (gap == NULL || start > gap->at)
	{
		start += KEPT_OF_RUN;
		if (start + 2 > self->len || self->ngaps == SC_MAX_FOOTER_LINES + 2)
			return;
		gap = &self->gaps[self->ngaps++];
		*gap = (ScGap){.at = start, .pair = {data[start], data[start + 1]}};
	}

	/* An odd byte at the end is the same as the one that takes its place. */
	folded = (self->len - start) / 2 * 2;
	gap->len += folded;
	self->len -= folded;
	self->blank_tail -= sc_min(folded, self->blank_tail);
}

/* Pass on some of the first gap, which comes next. */
static size_t
unfold(ScFooter *self, char *dest, size_t room)
{
	ScGap *gap = &self->gaps[0];
	size_t len = (size_t) sc_min(room, gap->len);

	for (size_t i = 0; i < len; i++)
		dest[i] = gap->pair[(gap->len - i) % 2];
	gap->len -= len;
	if (gap->len == 0)
		memmove(gap, gap + 1, (size_t) --self->ngaps * sizeof(ScGap));
	return len;
}

static bool
ends_with_marker(const ScFooter *self)
{
	const char *last = self->buffer.data + self->starts[0];
	size_t len = self->len - self->starts[0];

	return len >= 2 && memcmp(last, "\\.", 2) == 0 &&
		   (len == 2 || sc_is_line_break(last[2]));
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
		for (int i = 0; i < self->ngaps; i++)
			self->gaps[i].at -= self->next;
		self->next = 0;
		self->len = held;
	}

	if (held > self->most_held || self->blank_tail > LONGEST_BLANK_TAIL ||
		!sc_buffer_reserve(&self->buffer, held + READ_SIZE))
	{
		self->passes_all = true;
		return SC_READ_LATER;
	}

	status = upstream->read(upstream, self->buffer.data + held, READ_SIZE,
							&got);
	self->len += got;
	note_starts(self, held);
	fold_empty_lines(self, held);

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

	if (self->ngaps > 0 && self->gaps[0].at == self->next)
	{
		*len = unfold(self, dest, room);
		return SC_READ_DATA;
	}
	if (self->passes_all && self->next == self->len)
		return stream->upstream->read(stream->upstream, dest, room, len);
	if (self->next == safe_end(self))
		status = refill(self);

	sc_assert(self->next <= safe_end(self));
	*len = sc_min(room, safe_end(self) - self->next);
	if (self->ngaps > 0)
		*len = sc_min(*len, self->gaps[0].at - self->next);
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

	/* Empty lines are not folded where a read has both them and the next line.
	 */
	footer->most_held += (size_t) (lines + 1) * READ_SIZE;
}
