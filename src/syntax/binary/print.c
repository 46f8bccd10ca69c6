/*-------------------------------------------------------------------------
 *
 * print.c
 *	  Writing stored rows as binary ones.
 *
 * The plan's row_room covers every value of a fixed size and every varlena
 * with a short header, so only long values have to ask for room.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/binary/wire.h"
#include "syntax/print_stored.h"
#include "value/base/store.h"

/* Write any value that is not null.  Returns NULL if that takes the server. */
static char *
print_any(ScPrinter *printer, const ScPrintColumn *column, const char *stored,
		  bool padded, char *dest)
{
	ScPrintBytes bytes = sc_print_value_text(printer, column, stored, padded);

	if (bytes.data == NULL ||
		(dest = sc_print_reserve(printer, dest, bytes.len)) == NULL)
		return NULL;
	dest = sc_wire_put_length(dest, (int32_t) bytes.len);
	memcpy(dest, bytes.data, bytes.len);
	return dest + bytes.len;
}

static SC_ALWAYS_INLINE char *
print_word(const char *stored, size_t size, char *dest)
{
	uint64_t word = sc_wire_swap(stored, size);

	dest = sc_wire_put_length(dest, (int32_t) size);
	memcpy(dest, &word, sizeof(word));
	return dest + size;
}

/* Write a padded payload that row_room covers, or return NULL. */
static SC_ALWAYS_INLINE char *
print_small(const ScValueType *type, const char *payload, size_t size,
			char *dest)
{
	char *bytes = dest + SC_WIRE_LENGTH_SIZE;
	char *end;

	if ((int64_t) size <= type->verbatim)
		end = sc_copy_padded(bytes, payload, size);
	else if (type->print == NULL ||
			 (end = type->print(type, payload, size, bytes)) == NULL)
		return NULL;
	(void) sc_wire_put_length(dest, (int32_t) (end - bytes));
	return end;
}

static bool
print_row(ScPrinter *printer, const char *const *values, bool padded)
{
	const ScPrintPlan *plan = printer->plan;
	char *dest = sc_print_begin_row(printer, plan);

	if (dest == NULL)
		return false;
	dest = sc_wire_put_count(dest, plan->nfields);

	for (int i = 0; i < plan->nfields; i++)
	{
		const ScPrintColumn *column = &plan->columns[plan->order[i]];
		const char *stored = values[plan->order[i]];

		/* Without padding, a value that is passed as such lies in a Datum. */
		if (stored == NULL)
			dest = sc_wire_put_length(dest, SC_WIRE_NONE);
		else if (column->type.swapped > 0 && (padded || column->by_value))
			dest = print_word(stored, column->type.swapped, dest);
		else if ((dest = print_any(printer, column, stored, padded, dest)) ==
				 NULL)
			return false;
	}
	sc_print_end_message(printer, plan, dest);
	return true;
}

/* Write the column's value at or after *next, and move *next past it. */
static SC_ALWAYS_INLINE char *
print_next_value(ScPrinter *printer, const ScPrintColumn *column,
				 const char **next, char *dest)
{
	const ScValueType *type = &column->type;
	const char *stored = *next;
	char *end = NULL;

	if (column->len > 0)
	{
		stored = sc_stored_align(column, stored);
		*next = stored + column->len;
		if (type->swapped > 0)
			return print_word(stored, type->swapped, dest);
		end = print_small(type, stored, (size_t) column->len, dest);
	}
	else if (column->len == -1 && sc_stored_is_short(stored))
	{
		size_t size = sc_stored_size(stored);

		*next = stored + size;
		end = print_small(type, stored + 1, size - 1, dest);
	}
	else
		stored = sc_stored_take_value(column, next);

	return sc_likely(end != NULL)
			   ? end
			   : print_any(printer, column, stored, true, dest);
}

/* The tuple has all the plan's columns, and those are the fields. */
static SC_ALWAYS_INLINE bool
print_tuple(ScPrinter *printer, const ScPrintPlan *plan, const char *tuple,
			bool has_nulls)
{
	const ScPrintColumn *columns = plan->columns;
	const size_t ncolumns = (size_t) plan->ncolumns;
	const char *next = sc_stored_data(tuple);
	char *dest = sc_print_begin_row(printer, plan);

	if (dest == NULL)
		return false;
	dest = sc_wire_put_count(dest, plan->nfields);

	for (size_t i = 0; i < ncolumns; i++)
	{
		if (has_nulls && sc_stored_is_null(tuple, i))
			dest = sc_wire_put_length(dest, SC_WIRE_NONE);
		else if ((dest = print_next_value(printer, &columns[i], &next,
										  dest)) == NULL)
			return false;
	}
	sc_print_end_message(printer, plan, dest);
	return true;
}

static size_t
print_tuples(ScPrinter *printer, const char *base, const uint32_t *offsets,
			 size_t count, size_t enough)
{
	const ScPrintPlan *plan = printer->plan;
	const bool one_to_one = plan->in_order && plan->nfields == plan->ncolumns;
	size_t done = 0;

	for (; done < count && printer->out->len < enough; done++)
	{
		const char *tuple = base + offsets[done];
		bool printed;

		if (!one_to_one || sc_stored_natts(tuple) < plan->ncolumns)
		{
			sc_print_find_values(printer, tuple);
			printed = print_row(printer, printer->values, true);
		}
		else if (sc_stored_has_nulls(tuple))
			printed = print_tuple(printer, plan, tuple, true);
		else
			printed = print_tuple(printer, plan, tuple, false);
		if (!printed)
			break;
	}
	return done;
}

static void
prepare(ScPrintPlan *plan)
{
	plan->needs_server = false;
	plan->row_room = SC_WIRE_COUNT_SIZE;
	for (int i = 0; i < plan->nfields; i++)
	{
		const ScPrintColumn *column = &plan->columns[plan->order[i]];
		size_t small = column->len > 0 ? (size_t) column->len
									   : SC_SHORT_PAYLOAD;

		plan->needs_server |= !sc_has_printer(&column->type);
		plan->row_room += SC_WIRE_LENGTH_SIZE + 2 * small + column->type.slack;
	}
}

const ScPrintSyntax sc_binary_printing = {
	.prepare = prepare,
	.print_row = print_row,
	.print_tuples = print_tuples,
};
