/*-------------------------------------------------------------------------
 *
 * jsonb_print.c
 *	  From the stored form of jsonb straight to its text.
 *
 * Punctuation and literals are written without a look at the limit.  Each
 * member of a container starts with such a look, and the few bytes that can
 * follow before the next one fit in the padding.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/families.h"
#include "value/json/escape.h"
#include "value/json/json.h"
#include "value/json/jsonb.h"

/* Keeping this far from the caller's limit leaves its padding for vectors. */
#define MARGIN 16

typedef struct Printer
{
	const char *limit;
	int depth;
	bool declined; /* did it fail for another reason than lack of room? */
} Printer;

/* A walk over the children of a container. */
typedef struct Children
{
	const char *entry; /* the next child's */
	size_t offset;	   /* where that child starts */
} Children;

static char *print_container(Printer *printer, const char *container,
							 char *dest);

/* Move past the next child, and return its kind. */
static SC_ALWAYS_INLINE uint32_t
next_child(Children *children)
{
	uint32_t entry = sc_load(children->entry, SC_JSONB_WORD);

	children->entry += SC_JSONB_WORD;
	children->offset = (entry & SC_JSONB_HAS_END ? 0 : children->offset) +
					   (entry & SC_JSONB_SIZE_MASK);
	return entry & SC_JSONB_KIND_MASK;
}

/* "stored" has a varlena header, which is long or (rarely) short. */
static SC_ALWAYS_INLINE char *
print_number(Printer *printer, const char *stored, size_t size, char *dest)
{
	size_t header = (*stored & 1) ? 1 : SC_JSONB_WORD;

	if ((ptrdiff_t) (2 * size + SC_NUMERIC_SLACK) > printer->limit - dest)
		return NULL;
	dest = sc_print_numeric(NULL, stored + header, size - header, dest);
	if (sc_unlikely(dest == NULL))
		printer->declined = true;
	return dest;
}

/* Print the next child.  "data" is where the first child starts. */
static SC_ALWAYS_INLINE char *
print_child(Printer *printer, Children *children, const char *data, char *dest)
{
	size_t start = children->offset;
	size_t aligned = (start + SC_JSONB_WORD - 1) & ~(SC_JSONB_WORD - 1);
	uint32_t kind = next_child(children);

	if (kind == SC_JSONB_STRING)
		return sc_json_put_string(dest, printer->limit, data + start,
								  children->offset - start);
	if (kind == SC_JSONB_NUMERIC)
		return print_number(printer, data + aligned,
							children->offset - aligned, dest);
	if (kind == SC_JSONB_CONTAINER)
		return print_container(printer, data + aligned, dest);

	/* The other three kinds are consecutive. */
	memcpy(dest, &"false   true    null    "[(kind - SC_JSONB_FALSE) >> 25],
		   8);
	return dest + 4 + (kind == SC_JSONB_FALSE);
}

static SC_ALWAYS_INLINE char *
put_mark(char *dest, char mark)
{
	return sc_put(dest, ' ' << 8 | mark, 2);
}

/* Print the members of a container, each followed by a comma and a space. */
static SC_ALWAYS_INLINE char *
print_members(Printer *printer, const char *entries, size_t count,
			  bool has_keys, char *dest)
{
	const char *data = entries + (has_keys ? 2 : 1) * count * SC_JSONB_WORD;
	Children keys = {entries, 0};
	Children values = keys;

	for (size_t i = 0; has_keys && i < count; i++)
		next_child(&values);

	for (size_t i = 0; i < count; i++)
	{
		if (has_keys)
		{
			size_t start = keys.offset;

			next_child(&keys);
			dest = sc_json_put_string(dest, printer->limit, data + start,
									  keys.offset - start);
			if (sc_unlikely(dest == NULL))
				return NULL;
			dest = put_mark(dest, ':');
		}
		dest = print_child(printer, &values, data, dest);
		if (sc_unlikely(dest == NULL || dest > printer->limit))
			return NULL;
		dest = put_mark(dest, ',');
	}
	return dest;
}

/* This recurses, but no deeper than SC_JSON_MAX_DEPTH. */
static char *
print_container(Printer *printer, const char *container, char *dest)
{
	uint32_t header = sc_load(container, SC_JSONB_WORD);
	const char *entries = container + SC_JSONB_WORD;
	size_t count = header & SC_JSONB_SIZE_MASK;
	bool is_object = (header & SC_JSONB_IS_OBJECT) != 0;
	bool has_brackets = (header & SC_JSONB_IS_SCALAR) == 0;

	if (sc_unlikely(printer->depth == SC_JSON_MAX_DEPTH))
		printer->declined = true;
	if (sc_unlikely(printer->declined || dest > printer->limit))
		return NULL;

	*dest = is_object ? '{' : '[';
	dest += has_brackets;
	printer->depth++;
	dest = is_object ? print_members(printer, entries, count, true, dest)
					 : print_members(printer, entries, count, false, dest);
	printer->depth--;
	if (sc_unlikely(dest == NULL))
		return NULL;

	/* The closing bracket replaces the last comma. */
	dest -= count > 0 ? 2 : 0;
	*dest = is_object ? '}' : ']';
	return dest + has_brackets;
}

char *
sc_print_jsonb(const ScValueType *type, const char *stored, size_t size,
			   char *dest, ScValueRoom *room)
{
	const size_t available = room->limit - dest;
	Printer printer = {0};
	char *end = NULL;

	if (available > MARGIN)
	{
		printer.limit = room->limit - MARGIN;
		end = print_container(&printer, stored, dest);
	}
	if (end == NULL && !printer.declined)
		room->wanted = 2 * sc_max(available, size + SC_NUMERIC_SLACK);
	return end;
}
