/*-------------------------------------------------------------------------
 *
 * print.h
 *	  From stored rows to lines of text: what an export asks of a syntax.
 *
 * An export describes its rows in an ScPrintPlan, and has them printed through
 * the callbacks of an ScPrintSyntax.  The second half of this file has the
 * steps that every syntax needs, such as detoasting a value and making room.
 *
 * Printing is pure, so that helper threads can do it.  Whatever takes the
 * server (memory, the TOAST table, an output function, another encoding) goes
 * through ScPrinter.server, which is NULL on a helper.  A helper therefore
 * gives up on the first row that needs the server, and the backend later
 * prints that row again from its start.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_PRINT_H
#define SC_SYNTAX_PRINT_H

#include "kernel/kernel.h"
#include "value/base/value.h"

typedef struct ScPrinter ScPrinter;
typedef struct ScPrintPlan ScPrintPlan;
typedef struct ScPrintServer ScPrintServer;
typedef struct ScPrintSyntax ScPrintSyntax;

/* A buffer of "room" bytes and SC_PADDING more, of which "len" are in use. */
typedef struct ScPrintBuffer
{
	char *data;
	size_t len;
	size_t room;
} ScPrintBuffer;

/* Padded bytes that belong to someone else. */
typedef struct ScPrintBytes
{
	const char *data; /* NULL if it takes the server to get them */
	size_t len;
} ScPrintBytes;

/* Which texts must be converted to the file's encoding. */
typedef enum ScConversion
{
	SC_CONVERT_NOTHING,
	SC_CONVERT_NON_ASCII,
	SC_CONVERT_EVERYTHING
} ScConversion;

/* How the statement wants its rows written.  A syntax uses what it needs. */
typedef struct ScPrintOptions
{
	const ScKernel *kernel;
	int encoding; /* of the file */
	bool crlf;	  /* do lines end in CR LF? */

	/* These are in the database's encoding, and last only during start(). */
	ScDialect dialect;
	const char *null;
	bool escape_formulas;

	/* Is the one field a document, to be written as the whole line? */
	bool lone_document;
} ScPrintOptions;

/* One attribute of the rows, as they are stored. */
typedef struct ScPrintColumn
{
	int method;			  /* for the syntax's own use; zero at first */
	int len;			  /* as attlen */
	uintptr_t align_mask; /* the alignment, less one */
	int position;		  /* among the fields, or -1 if it is not one */
	bool by_value;		  /* as attbyval */

	/* The rest is set only for a column that is a field of the output. */
	bool force_quote;
	ScValueType type;	 /* the fast path to its output function's text */
	const char *missing; /* its value in tuples that predate it, or NULL */
	struct FormData_pg_attribute *attr; /* has its name and SQL type */
	void *state;						/* for the syntax's own use */
} ScPrintColumn;

/* What is constant over the rows of one table, partition or query. */
struct ScPrintPlan
{
	const ScPrintSyntax *syntax;
	ScPrintOptions options;
	ScConversion conversion;
	bool length_prefixed; /* does each row follow its length? */
	const void *state;	  /* what the syntax's start() returned */

	ScPrintColumn *columns; /* up to the last one that is in the output */
	int ncolumns;
	int *order; /* for each field, an index into columns */
	int nfields;
	bool in_order; /* are the fields in the order of the columns? */

	/*
	 * The settings that the columns' types were bound to.  User code can
	 * change one, such as TimeZone, between any two values.  This becomes NULL
	 * then, and the columns' printers decline from there on.  A syntax that
	 * has bound printers of its own must stop using them.
	 */
	ScValueSettings *settings;

	/* The syntax's prepare() sets these. */
	bool needs_server; /* would a helper have to give up on most rows? */
	size_t row_room;   /* bytes that it may write without asking for room */
};

/* The state of one thread. */
struct ScPrinter
{
	const ScPrintPlan *plan;
	ScPrintServer *server; /* NULL on a helper thread */
	ScPrintBuffer *out;	   /* its len covers whole rows only */
	ScPrintBuffer payload; /* scratch space for a detoasted value */
	ScPrintBuffer text;	   /* scratch space for a value's text */
	const char **values;   /* scratch space for plan->ncolumns pointers */
};

/*
 * A way of writing rows.  Below, a "stored" value is a pointer to the bytes
 * that the value has in a tuple, so it may be compressed or out of line.
 */
struct ScPrintSyntax
{
	/*
	 * Called once, on the backend, before anything is printed.  The plan has
	 * its options and nfields, but no columns yet.  The result becomes
	 * plan->state; helpers read it, so it must be allocated in the current
	 * memory context.  This may call the server and raise errors.  Optional.
	 */
	const void *(*start)(const ScPrintPlan *plan);

	/*
	 * Called on the backend whenever the plan has new columns: for the header
	 * line, whose columns are text, and for each table or partition.  It must
	 * set needs_server and row_room, and may set each column's method and
	 * state.  The current memory context lasts as long as the columns.  This
	 * may call the server and raise errors.
	 */
	void (*prepare)(ScPrintPlan *plan);

	/*
	 * Add one row to printer->out, between sc_print_begin_row() and
	 * sc_print_end_row().  "values" has a stored value for each column of the
	 * plan, or NULL for a null; "padded" tells whether padding follows each.
	 * Returns false, with out->len unchanged, if the row needs the server and
	 * printer->server is NULL.  Only if that is not NULL may this call the
	 * server or raise an error.
	 */
	bool (*print_row)(ScPrinter *printer, const char *const *values,
					  bool padded);

	/*
	 * Do what sc_print_tuples() promises, faster than by taking each tuple
	 * apart for print_row().  Optional.
	 */
	size_t (*print_tuples)(ScPrinter *printer, const char *base,
						   const uint32_t *offsets, size_t count,
						   size_t enough);

	/*
	 * Return the text of a Datum that no fast path took, as a C string in the
	 * current memory context, which is reset afterwards.  It is called on the
	 * backend, through ScPrintServer.output(), and may raise errors.  If this
	 * is NULL, the type's output or send function is called.
	 */
	char *(*output)(const ScPrintColumn *column, uint64_t datum);

	/*
	 * printer->out holds just the first line of the file, whose first bytes a
	 * reader would take for a byte-order mark or a compressed file.  Rewrite
	 * it so that they are read as data, or raise an error.  It is called on
	 * the backend.  Optional, for a syntax whose lines can start with data.
	 */
	void (*protect_start)(ScPrinter *printer);
};

/* These are declared here for the sake of their pure definitions. */
extern const ScPrintSyntax sc_delimited_printing;
extern const ScPrintSyntax sc_binary_printing;

/* What only the backend can do.  Each of these may raise an error. */
struct ScPrintServer
{
	/* Set the buffer's room, keeping the bytes that fit. */
	void (*resize)(ScPrintServer *server, ScPrintBuffer *buffer, size_t room);

	/*
	 * Return a varlena that is out of line as one that is not, though it may
	 * still be compressed.  It is padded, and good until the next call.
	 */
	const char *(*fetch)(ScPrintServer *server, const char *stored);

	/* Fill "into" with a stored value's text, as ScPrintSyntax.output says. */
	void (*output)(ScPrintServer *server, const ScPrintColumn *column,
				   const char *stored, ScPrintBuffer *into);

	/* Fill "into" with the text in the file's encoding; it may lie there. */
	void (*convert)(ScPrintServer *server, const char *text, size_t len,
					ScPrintBuffer *into);
};

/* ---- For exports ---- */

/*
 * Print the heap tuples at these offsets from "base", which is padded and on
 * an 8-byte boundary.  This stops early once the output has "enough" bytes, or
 * at a row that needs the server if there is none.  Returns how many tuples
 * were printed.
 */
extern size_t sc_print_tuples(ScPrinter *printer, const char *base,
							  const uint32_t *offsets, size_t count,
							  size_t enough);

/* Point printer->values at the stored values of a heap tuple. */
extern void sc_print_find_values(ScPrinter *printer, const char *tuple);

/*
 * Put "len" bytes in the place of the first "removed" of the only line in
 * printer->out.  This needs the server.
 */
extern void sc_print_replace_line_start(ScPrinter *printer, size_t removed,
										const char *bytes, size_t len);

/* ---- For syntaxes.  What fails here, fails for want of the server. ---- */

/* Can pure code print at least some values of the type? */
static inline bool
sc_has_printer(const ScValueType *type)
{
	return type->print != NULL || type->print_growing != NULL ||
		   type->verbatim >= 0;
}

/* See that a buffer has this much room.  Its data may move. */
static inline bool
sc_print_make_room(const ScPrinter *printer, ScPrintBuffer *buffer,
				   size_t room)
{
	if (sc_likely(room <= buffer->room))
		return true;
	if (printer->server == NULL)
		return false;
	printer->server->resize(printer->server, buffer, room + room / 4);
	return true;
}

/* What sc_print_begin_row() and sc_print_end_row() add: a length, CR, LF. */
#define SC_ROW_OVERHEAD (sizeof(uint32_t) + 2)

/*
 * Make room for "need" bytes and then plan->row_room more, after "dest", where
 * the unfinished row in printer->out ends.  Returns where it ends now, since
 * the buffer may have moved, or NULL.
 */
static inline char *
sc_print_reserve(ScPrinter *printer, char *dest, size_t need)
{
	ScPrintBuffer *out = printer->out;
	size_t used = (size_t) (dest - out->data);

	if (!sc_print_make_room(printer, out,
							used + need + printer->plan->row_room +
								SC_ROW_OVERHEAD))
		return NULL;
	return out->data + used;
}

/*
 * The client gets each row as a message of its own, so there a uint32_t before
 * the row tells its length.  Returns the size of that prefix.
 */
static inline size_t
sc_print_prefix_size(const ScPrintPlan *plan)
{
	return plan->length_prefixed ? sizeof(uint32_t) : 0;
}

/* Fill in the prefix.  No message could hold a row that is too long for it. */
static inline void
sc_print_set_prefix(const ScPrintPlan *plan, char *row, const char *end)
{
	if (plan->length_prefixed)
	{
		uint32_t len = (uint32_t) sc_min((size_t) (end - row) - sizeof(len),
										 UINT32_MAX);

		memcpy(row, &len, sizeof(len));
	}
}

/* Returns where a new row goes, with plan->row_room bytes free, or NULL. */
static SC_ALWAYS_INLINE char *
sc_print_begin_row(ScPrinter *printer, const ScPrintPlan *plan)
{
	ScPrintBuffer *out = printer->out;

	if (!sc_print_make_room(printer, out,
							out->len + plan->row_room + SC_ROW_OVERHEAD))
		return NULL;
	return out->data + out->len + sc_print_prefix_size(plan);
}

/* Make the row that ends at "dest" a part of the output. */
static SC_ALWAYS_INLINE void
sc_print_end_message(ScPrinter *printer, const ScPrintPlan *plan, char *dest)
{
	ScPrintBuffer *out = printer->out;
	char *row = out->data + out->len;

	out->len += (size_t) (dest - row);
	sc_assert(out->len <= out->room);
	sc_print_set_prefix(plan, row, dest);
}

/* Do that after adding the line ending. */
static SC_ALWAYS_INLINE void
sc_print_end_row(ScPrinter *printer, const ScPrintPlan *plan, char *dest)
{
	if (plan->options.crlf)
		*dest++ = '\r';
	*dest++ = '\n';
	sc_print_end_message(printer, plan, dest);
}

/*
 * The bytes that an ScValuePrinter takes for a stored value: detoasted, padded
 * and without a header.  They may lie in printer->payload, and printer->text
 * may be overwritten.  This also fails for a damaged value, so that the output
 * function gets to report it.
 */
extern ScPrintBytes sc_print_payload(ScPrinter *printer,
									 const ScPrintColumn *column,
									 const char *stored, bool padded);

/*
 * The text of a payload, by the type's fast path.  It is the payload itself or
 * lies in printer->text.  This also fails if the fast path declines.
 */
extern ScPrintBytes sc_print_fast_text(ScPrinter *printer,
									   const ScValueType *type,
									   ScPrintBytes payload);

/* The text of a stored value, by the server.  It lies in printer->text. */
extern ScPrintBytes sc_print_slow_text(ScPrinter *printer,
									   const ScPrintColumn *column,
									   const char *stored);

/*
 * The text of a stored value: by column->type if it can, else by the server.
 */
extern ScPrintBytes sc_print_value_text(ScPrinter *printer,
										const ScPrintColumn *column,
										const char *stored, bool padded);

/* A text in the file's encoding.  It is the same, or lies in printer->text. */
extern ScPrintBytes sc_print_convert(ScPrinter *printer, ScPrintBytes text);

#endif /* SC_SYNTAX_PRINT_H */
