/*-------------------------------------------------------------------------
 *
 * jsonb_parse.c
 *	  From JSON text straight to the stored form of jsonb.
 *
 * A container cannot be written before its closing bracket, because its size
 * and its order of keys are not known until then.  So the members of the open
 * containers wait on a stack.  A closing bracket turns its members into their
 * final bytes, and those become one member of the container around it.
 *
 * All this happens in the room that the caller gives for the result:
 *
 *	dest                                                      room->limit
 *	| numerics, decoded strings, containers ->       <- waiting members |
 *
 * A string without escapes is not copied until its container is written.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/families.h"
#include "value/json/jsonb.h"
#include "value/json/jsonb_members.h"
#include "value/json/scan.h"

/* Less dead space than this, below a finished container, is left there. */
#define WORTH_RECLAIMING 1024

/* The two stacks keep this far apart, since copies overshoot their ends. */
#define GAP ((size_t) 2 * SC_PADDING)

/* A container that is open.  It is itself the member at "self". */
typedef struct Level
{
	Member *self;
	char *bottom; /* where the bytes of its members start */
	char closer;
} Level;

typedef struct JsonbBuilder
{
	char *top;		/* the end of the bytes */
	Member *member; /* the newest member */
	size_t missing; /* if not zero, the room ran out by this much */
	bool utf8;
} JsonbBuilder;

static SC_ALWAYS_INLINE bool
has_room(JsonbBuilder *builder, size_t size)
{
	if (sc_likely((size_t) ((char *) builder->member - builder->top) >=
				  size + GAP))
		return true;
	builder->missing = size + GAP;
	return false;
}

/* Numerics and containers are aligned; theirs are the kinds 1 and 5. */
static SC_ALWAYS_INLINE size_t
padding_for(uint32_t entry, const char *dest)
{
	bool aligned = (entry & SC_JSONB_TRUE) == SC_JSONB_NUMERIC;

	return -(uintptr_t) dest & (aligned ? SC_JSONB_WORD - 1 : 0);
}

/* Replace the length by the end in the entries that should have that. */
static SC_ALWAYS_INLINE void
mark_ends(uint32_t *entries, size_t count)
{
	uint32_t end = 0;

	if (sc_likely(count <= SC_JSONB_END_STRIDE))
	{
		entries[0] |= SC_JSONB_HAS_END;
		return;
	}
	for (size_t i = 0; i < count; i++)
	{
		end += entries[i] & SC_JSONB_SIZE_MASK;
		if (i % SC_JSONB_END_STRIDE == 0)
			entries[i] = (entries[i] & SC_JSONB_KIND_MASK) | SC_JSONB_HAS_END |
						 end;
	}
}

/* Write a container at dest, which is aligned, and return its end. */
static SC_ALWAYS_INLINE char *
write_container(char *dest, uint32_t flags, const Member *members,
				size_t count)
{
	bool has_keys = (flags & SC_JSONB_IS_OBJECT) != 0;
	size_t nentries = has_keys ? 2 * count : count;
	uint32_t *entries = (uint32_t *) dest + 1;
	uint32_t *entry = entries;

	entries[-1] = flags | (uint32_t) count;
	dest = (char *) (entries + nentries);
	for (size_t i = has_keys ? count : 0; i-- > 0;)
	{
		*entry++ = SC_JSONB_STRING | members[i].key_len;
		dest = sc_copy_padded(dest, members[i].key, members[i].key_len);
	}
	for (size_t i = count; i-- > 0;)
	{
		size_t padding = padding_for(members[i].entry, dest);

		*entry++ = members[i].entry + (uint32_t) padding;
		sc_put(dest, 0, SC_JSONB_WORD);
		dest = sc_copy_padded(dest + padding, members[i].value,
							  members[i].entry & SC_JSONB_SIZE_MASK);
	}

	/* Without entries, this touches only the padding. */
	mark_ends(entries, nentries);
	return dest;
}

/* Pop the members of a level, and make them the value of level->self. */
static SC_ALWAYS_INLINE bool
close_container(JsonbBuilder *builder, const Level *level, uint32_t flags)
{
	Member *members = builder->member;
	size_t count = level->self - members;
	size_t most = 2 * SC_JSONB_WORD;
	char *start;
	size_t size;

	if (sc_unlikely(count > SC_JSONB_MAX_MEMBERS))
		return false;
	if (flags == SC_JSONB_IS_OBJECT && sort_members(members, count))
		count = drop_duplicates(members, count);

	/* Each member has up to two entries, and less than a word of padding. */
	for (size_t i = 0; i < count; i++)
		most += 3 * SC_JSONB_WORD + members[i].key_len +
				(members[i].entry & SC_JSONB_SIZE_MASK);
	if (most > SC_JSONB_SIZE_MASK || !has_room(builder, most + SC_PADDING))
		return false;

	/* Leave a space, as copies may read beyond the last member's bytes. */
	start = sc_align(builder->top + SC_PADDING, SC_JSONB_WORD);
	size = write_container(start, flags, members, count) - start;
	sc_assert(size <= most && start + size + SC_PADDING <= (char *) members);

	/* Without this, a value would take its size once for every level. */
	if (sc_unlikely(start - level->bottom > WORTH_RECLAIMING))
		start = memmove(level->bottom, start, size);

	builder->top = start + size;
	builder->member = level->self;
	builder->member->value = start;
	builder->member->entry = SC_JSONB_CONTAINER | (uint32_t) size;
	return true;
}

/* Make a string with escapes into one without. */
static SC_ALWAYS_INLINE bool
decode_string(JsonbBuilder *builder, ScJsonValue *string)
{
	char *end;

	if (!has_room(builder, string->len))
		return false;
	end = sc_json_unescape(string->text, string->len, builder->utf8,
						   builder->top);
	if (end == NULL)
		return false;
	string->text = builder->top;
	string->len = (uint32_t) (end - builder->top);
	builder->top = end;
	return true;
}

/*
 * Inside jsonb a numeric always has a varlena header of four bytes.  The
 * parser is quicker if it may use one of a single byte, so we give it the last
 * byte of the header's place.  A long header is then aligned past that place.
 */
static SC_ALWAYS_INLINE bool
set_number(JsonbBuilder *builder, ScJsonValue number)
{
	static const ScValueType numeric = {.typmod = -1,
										.slack = SC_NUMERIC_SLACK,
										.packable = true};
	char *start;
	char *end;

	if (!has_room(builder, 2 * SC_JSONB_WORD + number.len + numeric.slack))
		return false;
	start = sc_align(builder->top, SC_JSONB_WORD);
	end = sc_parse_numeric(&numeric, number.text, number.len,
						   start + SC_JSONB_WORD - 1);
	if (sc_unlikely(end == NULL))
		return false;
	if (sc_unlikely(start[SC_JSONB_WORD - 1] == 0))
		start += SC_JSONB_WORD;
	sc_put(start, (uint64_t) (end - start) << 2, SC_JSONB_WORD);

	builder->top = end;
	builder->member->value = start;
	builder->member->entry = SC_JSONB_NUMERIC | (uint32_t) (end - start);
	return true;
}

/* Read a scalar, as the value of the newest member. */
static SC_ALWAYS_INLINE bool
read_scalar(JsonbBuilder *builder, ScJsonScan *scan)
{
	ScJsonValue value = sc_json_scalar(scan);
	uint32_t entry;

	switch (value.kind)
	{
		case SC_JSON_ESCAPED_STRING:
			if (!decode_string(builder, &value))
				return false;
			entry = SC_JSONB_STRING | value.len;
			break;
		case SC_JSON_STRING:
			entry = SC_JSONB_STRING | value.len;
			break;
		case SC_JSON_NUMBER:
		case SC_JSON_SCIENTIFIC:
			return set_number(builder, value);
		case SC_JSON_FALSE:
			entry = SC_JSONB_FALSE;
			break;
		case SC_JSON_TRUE:
			entry = SC_JSONB_TRUE;
			break;
		case SC_JSON_NULL:
			entry = SC_JSONB_NULL;
			break;
		default:
			return false;
	}
	builder->member->value = value.text;
	builder->member->entry = entry;
	return true;
}

/* Push a member, and read its key if it is to have one. */
static SC_ALWAYS_INLINE bool
start_member(JsonbBuilder *builder, ScJsonScan *scan, bool has_key)
{
	ScJsonValue key;

	if (!has_room(builder, sizeof(Member)))
		return false;
	builder->member--;
	builder->member->key_len = 0;
	if (!has_key)
		return true;

	key = sc_json_key(scan);
	if (sc_unlikely(key.kind != SC_JSON_STRING) &&
		(key.kind == SC_JSON_INVALID || !decode_string(builder, &key)))
		return false;
	builder->member->rank = key_rank(key.text, key.len);
	builder->member->key = key.text;
	builder->member->key_len = key.len;
	return true;
}

/* Read an array or an object, as the value of the newest member. */
static SC_ALWAYS_INLINE bool
read_container(JsonbBuilder *builder, ScJsonScan *scan)
{
	Level levels[1 + SC_JSON_MAX_DEPTH];
	Level *level = levels; /* this one only marks the outside */

	/* Each turn starts at a value, and ends before the next one. */
	for (;;)
	{
		bool is_first = false;

		if (sc_json_opens(scan->token))
		{
			if (level == levels + SC_JSON_MAX_DEPTH)
				return false;
			*++level = (Level){builder->member, builder->top,
							   sc_json_closer(scan->token)};
			sc_json_advance(scan);
			is_first = true;
		}
		else if (level == levels || !read_scalar(builder, scan))
			return false;

		while (sc_json_accept(scan, level->closer))
		{
			if (!close_container(builder, level,
								 level->closer == '}' ? SC_JSONB_IS_OBJECT
													  : SC_JSONB_IS_ARRAY))
				return false;
			if (--level == levels)
				return true;
			is_first = false;
		}
		if ((!is_first && !sc_json_accept(scan, ',')) ||
			!start_member(builder, scan, level->closer == '}'))
			return false;
	}
}

/* Read a whole text, as the value of a new member. */
static SC_ALWAYS_INLINE bool
read_document(JsonbBuilder *builder, ScJsonScan *scan)
{
	Level wrapper;

	if (!start_member(builder, scan, false))
		return false;
	if (sc_json_opens(scan->token))
		return read_container(builder, scan);

	wrapper = (Level){builder->member, builder->top, '\0'};
	return start_member(builder, scan, false) && read_scalar(builder, scan) &&
		   close_container(builder, &wrapper,
						   SC_JSONB_IS_ARRAY | SC_JSONB_IS_SCALAR);
}

char *
sc_parse_jsonb(const ScValueType *type, const char *text, size_t len,
			   char *dest, ScValueRoom *room)
{
	const ScJsonSettings *settings = type->state;
	const size_t available = room->limit - dest;
	JsonbBuilder builder = {.utf8 = settings->utf8};
	ScJsonIndex index;
	ScJsonScan scan;
	size_t size;

	if (len > SC_JSON_MAX_LEN)
		return NULL;
	if (available < 2 * GAP)
	{
		room->wanted = 4 * (len + GAP);
		return NULL;
	}

	/* Storing the varlena header must not touch what is to follow it. */
	builder.top = dest + SC_VARLENA_OVERHEAD + 1;
	builder.member = (Member *) (room->limit -
								 (uintptr_t) room->limit % _Alignof(Member));
	scan = sc_json_scan(&index, settings->kernel, text, len);
	if (!read_document(&builder, &scan) || !sc_json_at_end(&scan))
	{
		if (builder.missing > 0)
			room->wanted = 2 * available + builder.missing;
		return NULL;
	}

	size = builder.member->entry & SC_JSONB_SIZE_MASK;
	dest = sc_store_varlena_header(dest, size, type->packable);
	sc_assert(dest <= builder.member->value);
	memmove(dest, builder.member->value, size);
	return dest + size;
}
