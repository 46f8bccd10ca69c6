/*-------------------------------------------------------------------------
 *
 * value.h
 *	  Fast paths between a value's text and its bytes in a heap tuple.
 *
 * A parser or printer gives exactly the answer of the type's own input or
 * output function, or declines by returning NULL.  The caller then asks that
 * function.  So a fast path never reports an error, and need not know every
 * spelling: declining is always correct, and only costs time.
 *
 * Parsers and printers are pure (see pure.h), so that helper threads can run
 * them.  Whatever they need from the catalog or from settings is copied when
 * bind.h chooses them for a column.  All their buffers are padded, and one
 * that declines may leave rubbish after dest.
 *
 * binary/ has parsers and printers of the same kind, whose "text" is what the
 * type's receive and send functions deal in.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BASE_VALUE_H
#define SC_VALUE_BASE_VALUE_H

#include "pure.h"

typedef struct ScValueType ScValueType;

/* This is a copy of the settings that text depends on; see settings.h. */
typedef struct ScValueSettings ScValueSettings;

/*
 * Append the value to a tuple's data, which starts on an 8-byte boundary and
 * so far ends at dest: zeroes up to the alignment, then the bytes that
 * heap_fill_tuple() would store.  Returns the new end, which is at most
 * len + type->slack bytes further.  The text has no NUL, and is not
 * NUL-terminated.
 */
typedef char *(*ScValueParser)(const ScValueType *type, const char *text,
							   size_t len, char *dest);

/*
 * Write the text of a stored value: "size" bytes of any alignment, which for
 * a varlena are the detoasted payload without its header.  Returns the end of
 * the text, which takes at most 2 * size + type->slack bytes.
 */
typedef char *(*ScValuePrinter)(const ScValueType *type, const char *stored,
								size_t size, char *dest);

/*
 * The parsers and printers above suit types whose output has a bound that is
 * close to their input.  The text {1,2,3} as an int8[] has none, so such types
 * are told how far they may write, and can ask for more.
 */
typedef struct ScValueRoom
{
	/* Output and scratch data must end here.  Padding follows. */
	char *limit;

	/*
	 * This is zero at the call.  A function that returns NULL only for lack of
	 * room sets it to the number of bytes from dest that it would like, which
	 * is more than it had.  The caller then calls again with at least that
	 * much, or takes the value as declined.
	 */
	size_t wanted;
} ScValueRoom;

typedef char *(*ScGrowingParser)(const ScValueType *type, const char *text,
								 size_t len, char *dest, ScValueRoom *room);
typedef char *(*ScGrowingPrinter)(const ScValueType *type, const char *stored,
								  size_t size, char *dest, ScValueRoom *room);

struct ScValueType
{
	/*
	 * At most one parser and one printer are set, and none if there is no fast
	 * path.
	 */
	ScValueParser parse;
	ScGrowingParser parse_growing;
	ScValuePrinter print;
	ScGrowingPrinter print_growing;

	/*
	 * What the type's functions prepared for this column, such as the labels
	 * of an enum.  Several threads read it at once, so it never changes.
	 */
	const void *state;

	const ScValueSettings *settings;
	int32_t typmod; /* of the base type, if the column is a domain */
	uint32_t slack; /* bounds the output, as the contracts above say */
	bool packable;	/* may a short varlena take a 1-byte header? */

	/*
	 * The column's type is a domain with constraints.  The parser knows only
	 * the base type, so the backend must pass each value that it stored, and
	 * each NULL, to domain_check().
	 */
	bool domain_checks;

	/* May an integer be written with a fraction of zeroes, as in 3.0? */
	bool zero_fractions;

	/*
	 * If this is 1, 2, 4 or 8, the binary form is a stored word of that size
	 * with its bytes reversed, and needs no check, so callers may skip the
	 * call.  Otherwise it is zero.
	 */
	uint8_t swapped;

	/*
	 * A text of up to this many bytes is the varlena's payload as it is, and
	 * the other way round, so callers may skip the call.  Otherwise -1.
	 */
	int32_t verbatim;

	/*
	 * This lists every byte that print() can write, so that an export can skip
	 * its search for bytes to escape.  It also promises that the text is never
	 * empty.  It is NULL if the printer may write anything.
	 */
	const char *alphabet;

	/*
	 * If an option changes how numbers are spelled, parse() rewrites the text
	 * and passes it on to this parser for the usual spelling.  A binary form
	 * that is only text goes here too, once its encoding has been checked.
	 */
	ScValueParser parse_plain;
};

static inline bool
sc_can_parse(const ScValueType *type)
{
	return type->parse != NULL || type->parse_growing != NULL;
}

static inline bool
sc_can_print(const ScValueType *type)
{
	return type->print != NULL || type->print_growing != NULL;
}

/* Are there "needed" bytes of room from dest?  If not, ask for them. */
static inline bool
sc_has_room(ScValueRoom *room, const char *dest, size_t needed)
{
	if (sc_likely((size_t) (room->limit - dest) >= needed))
		return true;
	room->wanted = needed;
	return false;
}

#endif /* SC_VALUE_BASE_VALUE_H */
