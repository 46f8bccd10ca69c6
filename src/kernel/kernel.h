/*-------------------------------------------------------------------------
 *
 * kernel.h
 *	  Byte scanning, as mask arithmetic over 64-byte blocks.
 *
 * A kernel is one table of these functions, compiled for one instruction set.
 * All kernels give the same answers.  All buffers are padded (SC_PADDING).
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_KERNEL_H
#define SC_KERNEL_KERNEL_H

#include "pure.h"

#define SC_MAX_DELIMITER 8

/* What protects a delimiter or a line ending inside a field. */
typedef enum ScProtection
{
	SC_PROTECT_BACKSLASH,	   /* text format */
	SC_PROTECT_QUOTES,		   /* CSV: a quote counts anywhere */
	SC_PROTECT_LEADING_QUOTES, /* CSV: only as a field's first byte */
	SC_PROTECT_NOTHING		   /* CSV without a quote character */
} ScProtection;

/*
 * The syntax of a file.  The delimiter holds no NUL, CR, LF, quote or (in
 * text) backslash.  The quote and the escape are not CR or LF, and the escape
 * is not in the delimiter.
 *
 * Under SC_PROTECT_LEADING_QUOTES a field that starts with a quote is quoted
 * up to the first quote that is not escaped; any other quote is data.
 */
typedef struct ScDialect
{
	ScProtection protection;
	char delimiter[SC_MAX_DELIMITER];
	uint32_t delimiter_len;
	char quote;
	char escape;
	char terminator; /* ends a record: LF or CR */
	char counted;	 /* LF or CR: see ScRecord.counted */
	bool trim;		 /* spaces and tabs may precede a leading quote */
} ScDialect;

/*
 * A field is known by where it ends: the offset of the delimiter or line
 * ending after it.  It starts delimiter_len bytes past the end of the field
 * before, or with its record.  Two flags sit above the offset:
 *
 * SC_FIELD_ENCODED: it holds a backslash (text) or a quote that counts (CSV).
 *
 * SC_FIELD_INTRICATE: only with SC_FIELD_ENCODED.  If clear, the field is a
 * quote, its value, and a quote.  It may be set needlessly, and in text it
 * always accompanies SC_FIELD_ENCODED.
 */
typedef uint32_t ScField;

#define SC_FIELD_ENCODED ((ScField) 1 << 31)
#define SC_FIELD_INTRICATE ((ScField) 1 << 30)
#define SC_FIELD_OFFSET (SC_FIELD_INTRICATE - 1)

/* The terminator is an LF after an unprotected CR, which is in no field. */
#define SC_RECORD_CRLF 0x01
/*
 * Plain code must look at the record.  It holds an unprotected CR or LF that
 * is no part of its ending, or (text) an unprotected backslash and a dot.
 */
#define SC_RECORD_ODD 0x02
/*
 * A quote opens that is neither at a field's start nor directly after another,
 * or one closes that no quote, delimiter, CR or LF follows.  With a delimiter
 * of several bytes, this may be set needlessly.
 */
#define SC_RECORD_STRAY_QUOTE 0x04

typedef struct ScRecord
{
	uint32_t next_field; /* index of the next record's first field */
	uint32_t next;		 /* offset just past the terminator */
	uint32_t counted;	 /* quoted dialect->counted bytes before "next" */
	uint32_t flags;
} ScRecord;

/*
 * The structure of one buffer, which starts with a record.  Zero everything
 * but the two arrays before the first call.
 */
typedef struct ScSplit
{
	ScField *fields;
	ScRecord *records;
	uint32_t nfields; /* includes those of the unfinished record */
	uint32_t nrecords;
	uint32_t scanned;  /* bytes looked at so far */
	uint32_t pending;  /* flags that the unfinished record has earned */
	uint32_t counted;  /* as in ScRecord, for all those bytes */
	uint64_t carry[4]; /* the kernel's own, from one call to the next */
} ScSplit;

/* Forget all but the first records, so that the rest is scanned again. */
static inline void
sc_split_truncate(ScSplit *split, uint32_t nrecords)
{
	ScRecord last = nrecords > 0 ? split->records[nrecords - 1]
								 : (ScRecord){0};

	*split = (ScSplit){.fields = split->fields,
					   .records = split->records,
					   .nfields = last.next_field,
					   .nrecords = nrecords,
					   .scanned = last.next,
					   .counted = last.counted};
}

/* What one stretch of JSON text tells the next.  Each member is 0 or 1. */
typedef struct ScJsonCarry
{
	uint64_t inside;   /* it ended inside a string */
	uint64_t escaping; /* with a backslash that escapes the next byte */
	uint64_t in_word;  /* in a number, a literal or some other bare word */
} ScJsonCarry;

typedef struct ScKernel
{
	const char *name;

	/* Can this CPU and operating system run it? */
	bool (*usable)(void);

	/*
	 * Extend "split" over data[split->scanned .. len), where len is at most
	 * SC_FIELD_OFFSET.  Both arrays need room for one more entry per new
	 * byte, plus SC_PADDING.  The result does not depend on how the buffer
	 * was cut into calls, needless flags aside.
	 */
	void (*split)(const ScDialect *dialect, ScSplit *split, const char *data,
				  size_t len);

	/* Return the length of the longest prefix of whole UTF-8 without NUL. */
	size_t (*validate_utf8)(const char *data, size_t len);

	/*
	 * Decode one field into dest, which has room for len bytes, and return
	 * the value's length.  unescape() drops a backslash at the very end, and
	 * sets *suspect if an octal or hex escape gave NUL or a non-ASCII byte.
	 */
	size_t (*unquote)(const ScDialect *dialect, const char *field, size_t len,
					  char *dest);
	size_t (*unescape)(const char *field, size_t len, char *dest,
					   bool *suspect);

	/*
	 * Encode one value into dest, which has room for 2 * len + 2 bytes, and
	 * return the end.  quote() adds quotes if forced, or if the value holds
	 * the delimiter, the quote, CR or LF.  Both treat the first byte of a
	 * longer delimiter as the delimiter, so that no value can complete one.
	 */
	char *(*quote)(const ScDialect *dialect, const char *value, size_t len,
				   bool force, char *dest);
	char *(*escape)(const ScDialect *dialect, const char *value, size_t len,
					char *dest);

	/*
	 * List the offsets of the JSON tokens in data[start .. stop), and return
	 * their number.  Outside strings these are the punctuation marks, the
	 * first byte of each bare word, and control characters other than white
	 * space.  A string has its two quotes, and between them its control
	 * characters and the backslash of each escape.  Nothing is validated.
	 *
	 * "tokens" needs room for one entry per byte, plus SC_PADDING.  Zero
	 * *carry before the first stretch of a text.
	 */
	size_t (*index_json)(const char *data, size_t start, size_t stop,
						 ScJsonCarry *carry, uint32_t *tokens);
} ScKernel;

/* The kernels of this architecture, best first, then NULL. */
extern const ScKernel *const sc_kernels[];

/* Return the first kernel that is usable.  The last one always is. */
extern const ScKernel *sc_kernel_best(void);

/* Returns NULL if this architecture has no such kernel. */
extern const ScKernel *sc_kernel_named(const char *name);

#endif /* SC_KERNEL_KERNEL_H */
