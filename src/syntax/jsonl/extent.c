/*-------------------------------------------------------------------------
 *
 * extent.c
 *	  Finding where a JSON value ends, in text that arrives in pieces.
 *
 * The tokens that a kernel lists would do for this, but they are ten times as
 * many as the brackets, and leave out the line feeds.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/jsonl/extent.h"
#include "value/json/scan.h"

#define BLOCK_BYTES 64

/* A bit for each byte of a block, the first byte's being the lowest. */
typedef struct BlockMasks
{
	uint64_t quotes;
	uint64_t backslashes;
	uint64_t brackets;
	uint64_t feeds;
} BlockMasks;

static SC_ALWAYS_INLINE uint64_t
find_byte(ScBytes bytes, uint8_t byte)
{
	return sc_bytes_mask((ScBytes) (bytes == byte));
}

static SC_ALWAYS_INLINE void
classify(BlockMasks *masks, const char *block, int offset)
{
	ScBytes bytes = sc_bytes_load(block + offset);

	/* Braces and square brackets differ only in the bit 0x20. */
	ScBytes folded = bytes | 0x20;

	masks->quotes |= find_byte(bytes, '"') << offset;
	masks->backslashes |= find_byte(bytes, '\\') << offset;
	masks->feeds |= find_byte(bytes, '\n') << offset;
	masks->brackets |=
		(uint64_t) sc_bytes_mask((ScBytes) ((folded == '{') | (folded == '}')))
		<< offset;
}

/* Which of the first "len" bytes of a block are inside strings? */
static SC_ALWAYS_INLINE uint64_t
find_strings(ScJsonExtent *extent, const BlockMasks *masks, size_t len)
{
	uint64_t escaped = extent->escaped;
	uint64_t escapers = 0;
	uint64_t inside;

	for (uint64_t rest = masks->backslashes & ~escaped; rest != 0;)
	{
		uint64_t first = rest & -rest;

		escapers |= first;
		rest &= ~(first | first << 1);
	}

	/* Each bit becomes the parity of the quotes up to it. */
	inside = masks->quotes & ~(escaped | escapers << 1);
	inside ^= inside << 1;
	inside ^= inside << 2;
	inside ^= inside << 4;
	inside ^= inside << 8;
	inside ^= inside << 16;
	inside ^= inside << 32;
	inside ^= -(uint64_t) extent->in_string;

	extent->escaped = escapers >> (len - 1) & 1;
	extent->in_string = inside >> (len - 1) & 1;
	return inside;
}

/*
 * Is a nested value due at this bracket?  Asking that finds a brace that was
 * never closed at the next object, instead of at the end of the input.
 */
static SC_ALWAYS_INLINE bool
may_open(const ScJsonExtent *extent, const char *text, size_t at)
{
	char before = sc_json_last_mark(text, extent->start, at);

	return before == ':' ||
		   (!(extent->objects & 1) && (before == ',' || before == '['));
}

/* Take note of the bracket, or the first line feed, that is at extent->at. */
static SC_ALWAYS_INLINE ScExtentStatus
meet_mark(ScJsonExtent *extent, const char *text)
{
	char mark = text[extent->at];

	if (mark == '\n')
		return SC_EXTENT_FIRST_FEED;
	if (sc_json_opens(mark))
	{
		if (extent->depth > 0 && !may_open(extent, text, extent->at))
			return SC_EXTENT_MISPLACED;
		extent->objects = extent->objects << 1 | (mark == '{');
		extent->depth++;
		return SC_EXTENT_OPEN;
	}

	if (mark == ']' && (extent->objects & 1))
		return SC_EXTENT_MISPLACED;
	extent->objects >>= 1;
	if (--extent->depth > 0)
		return SC_EXTENT_OPEN;
	extent->at++;
	return SC_EXTENT_CLOSED;
}

/* Without a POPCNT instruction, this is a call that is worth avoiding. */
static SC_ALWAYS_INLINE void
count_feeds(ScJsonExtent *extent, uint64_t feeds)
{
	if (feeds != 0)
		extent->feeds += __builtin_popcountll(feeds);
}

static SC_ALWAYS_INLINE ScExtentStatus
extend_container(ScJsonExtent *extent, const char *text, size_t limit)
{
	while (extent->at < limit)
	{
		const size_t block = extent->at;
		const size_t len = sc_min(limit - block, BLOCK_BYTES);
		const uint64_t within = UINT64_MAX >> (BLOCK_BYTES - len);
		BlockMasks masks = {0};
		uint64_t inside;
		uint64_t feeds;
		uint64_t marks;

		classify(&masks, text + block, 0);
		classify(&masks, text + block, 16);
		classify(&masks, text + block, 32);
		classify(&masks, text + block, 48);
		inside = find_strings(extent, &masks, len);

		/* Pretty-printed text has too many line feeds to stop at each. */
		feeds = masks.feeds & within;
		marks = (masks.brackets & ~inside & within) |
				(extent->feeds == 0 ? feeds : feeds & inside);
		for (; marks != 0; marks &= marks - 1)
		{
			uint64_t mark = marks & -marks;
			ScExtentStatus status;

			extent->at = block + __builtin_ctzll(marks);
			status = sc_unlikely(inside & mark) ? SC_EXTENT_OPEN_STRING
												: meet_mark(extent, text);
			if (status != SC_EXTENT_OPEN)
			{
				count_feeds(extent, feeds & (mark - 1));
				extent->in_string = extent->escaped = false;
				return status;
			}
		}
		count_feeds(extent, feeds);
		extent->at = block + len;
	}
	return SC_EXTENT_OPEN;
}

/* Anything else ends where an element of an array does. */
static ScExtentStatus
extend_scalar(ScJsonExtent *extent, const char *text, size_t limit)
{
	for (; extent->at < limit; extent->at++)
	{
		char c = text[extent->at];

		if (extent->in_string && c == '\n')
			return SC_EXTENT_OPEN_STRING;
		if (!extent->in_string &&
			(c == ',' || c == ']' || sc_json_is_space(c)))
			return SC_EXTENT_CLOSED;
		if (!extent->in_string && (c == '}' || sc_json_opens(c)))
			return SC_EXTENT_MISPLACED;
		extent->in_string ^= c == '"' && !extent->escaped;
		extent->escaped = c == '\\' && !extent->escaped;
	}
	return SC_EXTENT_OPEN;
}

ScExtentStatus
sc_json_extend(ScJsonExtent *extent, const char *text, size_t limit)
{
	/* The text cannot alias a copy, which therefore stays in registers. */
	ScJsonExtent copy = *extent;
	ScExtentStatus status;

	if (!sc_json_opens(text[extent->start]))
		return extend_scalar(extent, text, limit);
	status = extend_container(&copy, text, limit);
	*extent = copy;
	return status;
}
