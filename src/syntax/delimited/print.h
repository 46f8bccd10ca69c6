/*-------------------------------------------------------------------------
 *
 * print.h
 *	  From stored rows to lines of text.
 *
 * All of this is pure.  What takes the server (memory, TOAST, a type's output
 * function, another encoding, an error) is asked of an ScPrintHost.  A printer
 * on a helper thread has no host, and stops before the first row that needs
 * one.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_PRINT_H
#define SC_PRINT_H

#include "kernel/kernel.h"
#include "value/value.h"

/* A buffer of "room" bytes and SC_PADDING more, of which len are in use. */
typedef struct ScPrintBuffer
{
	char *data;
	size_t len;
	size_t room;
} ScPrintBuffer;

/* The longest payload of a varlena with a 1-byte header. */
#define SC_SHORT_PAYLOAD 126

typedef enum ScPrintMethod
{
	SC_PRINT_SKIP,	   /* the column is not in the output */
	SC_PRINT_VERBATIM, /* the payload is the text, and few rules apply */
	SC_PRINT_IN_PLACE, /* type.print writes nothing that needs protection */
	SC_PRINT_GENERAL
} ScPrintMethod;

/* One attribute of the rows, as they are stored. */
typedef struct ScPrintColumn
{
	ScPrintMethod method;
	int len;			  /* as attlen */
	uintptr_t align_mask; /* the alignment, less one */
	ScValueType type;
	int position; /* among the fields of the output */
	bool by_value;
	bool force_quote;
	bool defuse_formulas;
	const char *missing; /* for tuples older than the column, or NULL */
} ScPrintColumn;

typedef enum ScConversion
{
	SC_CONVERT_NOTHING,
	SC_CONVERT_NON_ASCII,
	SC_CONVERT_EVERYTHING
} ScConversion;

/* How values and rows are written.  The strings are padded. */
typedef struct ScPrintStyle
{
	const ScKernel *kernel;
	ScDialect dialect;
	ScConversion conversion;
	const char *null; /* in the file's encoding */
	size_t null_len;
	const char *like_null; /* a value that must be told from NULL */
	size_t like_null_len;  /* SIZE_MAX if there is none */
	bool crlf;
	bool lone_field; /* is there one field, which could be an end marker? */
	bool framed;	 /* does each row follow its length, as a uint32_t? */
} ScPrintStyle;

/* What is constant over the rows of one table or query. */
typedef struct ScPrintPlan
{
	ScPrintStyle style;
	ScPrintColumn *columns; /* up to the last one in the output */
	int ncolumns;
	int *order; /* for each field, an index into columns */
	int nfields;

	/* Set by sc_print_prepare() */
	bool in_order;	 /* are the fields in the order of the columns? */
	bool needs_host; /* is there a column that no helper can print? */
	size_t row_room; /* enough for a row of fixed-size and short values */
} ScPrintPlan;

/* Why a value cannot be written without a quote character. */
typedef enum ScUnquotable
{
	SC_UNQUOTABLE_DELIMITER,
	SC_UNQUOTABLE_NEWLINE,
	SC_UNQUOTABLE_NULL,
	SC_UNQUOTABLE_END_MARKER,
	SC_UNQUOTABLE_SIGNATURE
} ScUnquotable;

typedef struct ScPrintHost ScPrintHost;

/*
 * "stored" points to a value as it would lie in a tuple.  Any may not return.
 */
struct ScPrintHost
{
	/* Set the buffer's room, keeping the bytes that fit. */
	void (*resize)(ScPrintHost *host, ScPrintBuffer *buffer, size_t room);

	/* A varlena fetched and decompressed, padded, good until the next call. */
	const char *(*fetch)(ScPrintHost *host, const char *stored);

	/* Fill "into" with what the type's output function says. */
	void (*spell)(ScPrintHost *host, const ScPrintColumn *column,
				  const char *stored, ScPrintBuffer *into);

	/* Fill "into", where the text may lie, with it in the file's encoding. */
	void (*convert)(ScPrintHost *host, const char *text, size_t len,
					ScPrintBuffer *into);

	/* Raise the error. */
	void (*refuse)(ScPrintHost *host, const ScPrintColumn *column,
				   ScUnquotable why);
};

/* The state of one thread. */
typedef struct ScPrinter
{
	const ScPrintPlan *plan;
	ScPrintHost *host;		/* NULL on a helper */
	ScPrintBuffer *out;		/* its len covers whole rows only */
	ScPrintBuffer unpacked; /* scratch space for a payload */
	ScPrintBuffer spelled;	/* scratch space for a text */
	const char **values;	/* scratch space for plan->ncolumns pointers */
} ScPrinter;

/*
 * What precedes a framed row.  No message can hold one that is cut off here.
 */
static inline uint32_t
sc_print_frame(size_t row_len)
{
	return (uint32_t) sc_min(row_len, UINT32_MAX);
}

/* Can pure code print at least some values of the type? */
static inline bool
sc_has_printer(const ScValueType *type)
{
	return type->print != NULL || type->print_growing != NULL ||
		   type->verbatim >= 0;
}

/* Choose the methods of the columns in plan->order, and complete the plan. */
extern void sc_print_prepare(ScPrintPlan *plan);

/*
 * Print the heap tuples at these offsets from "base", which is padded and on
 * an 8-byte boundary.  Stops early once the output has "enough" bytes, or for
 * want of a host.  Returns how many were printed.
 */
extern size_t sc_print_tuples(ScPrinter *printer, const char *base,
							  const uint32_t *offsets, size_t count,
							  size_t enough);

/*
 * Print a row from one pointer per column, NULL for a null.  The values need
 * no padding.  Returns false for want of a host.
 */
extern bool sc_print_row(ScPrinter *printer, const char *const *values);

#endif /* SC_PRINT_H */
