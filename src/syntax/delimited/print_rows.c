/*-------------------------------------------------------------------------
 *
 * print_rows.c
 *	  The row loops for text and CSV.
 *
 * A heap tuple is taken apart and printed in one pass.  The loop itself deals
 * with the common values: those that a printer can write straight into the
 * output, and short texts in which no byte is special.  Room for a whole row
 * of these is made beforehand.  Everything else goes to print_field.c.
 *
 * Each field is followed by a delimiter, and the end of the row takes the last
 * one back, so that the loop need not know which field is the last.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/delimited/print.h"
#include "syntax/print_stored.h"

/*
 * A text is short if it fits into one vector of the width that every CPU has.
 * Looking at it here is cheaper than a call through the kernel's table.
 */
#define VECTOR 16
typedef uint8_t Lanes __attribute__((vector_size(VECTOR)));
typedef uint64_t Words __attribute__((vector_size(VECTOR)));

/* No byte below this is taken for harmless, so CR, LF and tab are not. */
#define FIRST_HARMLESS ('\r' + 1)

/*
 * A local copy of what the loops need for each field.  The compiler can keep
 * it in registers, whereas any store of a char might have changed the plan.
 */
typedef struct Rules
{
	Lanes separator;
	Lanes protector;	 /* the quote or the backslash */
	Lanes harmless_span; /* from FIRST_HARMLESS to the last harmless byte */
	uint64_t delimiter;
	size_t delimiter_len;
	size_t like_null_len;
} Rules;

/* Without a protector any byte that is special anyway will do. */
static char
protector_of(const ScDialect *dialect)
{
	if (dialect->protection == SC_PROTECT_BACKSLASH)
		return '\\';
	if (dialect->protection == SC_PROTECT_NOTHING)
		return '\n';
	return dialect->quote;
}

static SC_ALWAYS_INLINE Rules
rules_of(const ScPrintPlan *plan)
{
	const ScDelimitedStyle *style = sc_delimited_style(plan);
	uint8_t last = plan->conversion == SC_CONVERT_NOTHING ? 0xFF : 0x7F;
	Lanes zero = {0};
	Rules rules;

	rules.separator = zero + (uint8_t) style->dialect.delimiter[0];
	rules.protector = zero + (uint8_t) protector_of(&style->dialect);
	rules.harmless_span = zero + (uint8_t) (last - FIRST_HARMLESS);
	memcpy(&rules.delimiter, style->dialect.delimiter, SC_MAX_DELIMITER);
	rules.delimiter_len = style->dialect.delimiter_len;
	rules.like_null_len = style->like_null_len;
	return rules;
}

/* Are the first len of these bytes all free of any special meaning? */
static SC_ALWAYS_INLINE bool
is_harmless(const Rules *rules, Lanes bytes, size_t len)
{
	static const int8_t window[2 * VECTOR] = {-1, -1, -1, -1, -1, -1, -1, -1,
											  -1, -1, -1, -1, -1, -1, -1, -1};
	Words wanted;
	Words special;

	memcpy(&wanted, window + VECTOR - len, VECTOR);
	special = (Words) (bytes == rules->separator) |
			  (Words) (bytes == rules->protector) |
			  (Words) (bytes - FIRST_HARMLESS > rules->harmless_span);
	special &= wanted;
	return (special[0] | special[1]) == 0;
}

/* Copy a short, padded text, and tell whether it can stay as it is. */
static SC_ALWAYS_INLINE bool
copy_padded(const Rules *rules, const char *text, size_t len, char *dest)
{
	Lanes bytes;

	memcpy(&bytes, text, VECTOR);
	memcpy(dest, &bytes, VECTOR);
	return is_harmless(rules, bytes, len);
}

static SC_ALWAYS_INLINE uint64_t
copy_piece(const char *text, size_t offset, size_t width, char *dest)
{
	uint64_t piece = 0;

	memcpy(&piece, text + offset, width);
	memcpy(dest + offset, &piece, width);
	return piece;
}

/* Do the same for a text without padding, in pieces that may overlap. */
static SC_ALWAYS_INLINE bool
copy_unpadded(const Rules *rules, const char *text, size_t len, char *dest)
{
	Words pieces = {0, 0};

	if (len >= 8)
	{
		pieces = (Words){copy_piece(text, 0, 8, dest),
						 copy_piece(text, len - 8, 8, dest)};
		return is_harmless(rules, (Lanes) pieces, 16);
	}
	if (len >= 4)
	{
		pieces[0] = copy_piece(text, 0, 4, dest) |
					copy_piece(text, len - 4, 4, dest) << 32;
		return is_harmless(rules, (Lanes) pieces, 8);
	}
	if (len == 0)
		return true;
	pieces[0] = copy_piece(text, 0, 1, dest) |
				copy_piece(text, len / 2, 1, dest) << 8 |
				copy_piece(text, len - 1, 1, dest) << 16;
	return is_harmless(rules, (Lanes) pieces, 3);
}

/*
 * Print a value of fixed size or with a 1-byte header; the payload is padded.
 */
static SC_ALWAYS_INLINE char *
print_small(ScPrinter *printer, const Rules *rules,
			const ScPrintColumn *column, const char *stored,
			const char *payload, size_t size, char *dest)
{
	if (column->method == SC_PRINT_VERBATIM)
	{
		if (sc_likely(size <= VECTOR && size != rules->like_null_len &&
					  copy_padded(rules, payload, size, dest)))
			return dest + size;
		return sc_delimited_print_text(printer, column, payload, size, dest);
	}
	if (sc_likely(column->method == SC_PRINT_IN_PLACE))
	{
		char *end = column->type.print(&column->type, payload, size, dest);

		if (sc_likely(end != NULL))
			return end;
	}
	return sc_delimited_print_value(printer, column, stored, false, dest);
}

static SC_ALWAYS_INLINE char *
print_null(const ScDelimitedStyle *style, char *dest)
{
	if (sc_likely(style->null_len <= VECTOR))
		memcpy(dest, style->null, VECTOR);
	else
		memcpy(dest, style->null, style->null_len);
	return dest + style->null_len;
}

static SC_ALWAYS_INLINE char *
end_field(const Rules *rules, char *dest)
{
	memcpy(dest, &rules->delimiter, SC_MAX_DELIMITER);
	return dest + rules->delimiter_len;
}

static SC_ALWAYS_INLINE void
end_row(ScPrinter *printer, const ScPrintPlan *plan, const Rules *rules,
		char *dest)
{
	if (plan->nfields > 0)
		dest -= rules->delimiter_len;
	sc_print_end_row(printer, plan, dest);
}

/*
 * Print a value that is not null.  It may have nothing readable after it, so a
 * small one is first copied to where it has padding.
 */
static SC_ALWAYS_INLINE char *
print_lone_value(ScPrinter *printer, const Rules *rules,
				 const ScPrintColumn *column, const char *stored, bool padded,
				 char *dest)
{
	char payload[SC_SHORT_PAYLOAD + SC_PADDING];
	size_t size = (size_t) column->len;

	/* A copy of constant size is a single move. */
	if (size == sizeof(uint32_t))
		memcpy(payload, stored, sizeof(uint32_t));
	else if (size == sizeof(uint64_t))
		memcpy(payload, stored, sizeof(uint64_t));
	else if (size <= SC_SHORT_PAYLOAD)
		memcpy(payload, stored, size);
	else if (column->len == -1 && sc_stored_is_short(stored))
	{
		size = sc_stored_size(stored) - 1;
		if (column->method == SC_PRINT_VERBATIM && size <= VECTOR &&
			size != rules->like_null_len &&
			copy_unpadded(rules, stored + 1, size, dest))
			return dest + size;
		memcpy(payload, stored + 1, size);
	}
	else
		return sc_delimited_print_value(printer, column, stored, padded, dest);

	return print_small(printer, rules, column, stored, payload, size, dest);
}

bool
sc_delimited_print_row(ScPrinter *printer, const char *const *values,
					   bool padded)
{
	const ScPrintPlan *plan = printer->plan;
	Rules rules = rules_of(plan);
	char *dest = sc_print_begin_row(printer, plan);

	if (dest == NULL)
		return false;
	for (int i = 0; i < plan->nfields; i++)
	{
		int index = plan->order[i];

		if (values[index] == NULL)
			dest = print_null(sc_delimited_style(plan), dest);
		else
			dest = print_lone_value(printer, &rules, &plan->columns[index],
									values[index], padded, dest);
		if (dest == NULL)
			return false;
		dest = end_field(&rules, dest);
	}
	end_row(printer, plan, &rules, dest);
	return true;
}

/* Print the column's value at or after *next, and move *next past it. */
static SC_ALWAYS_INLINE char *
print_next_value(ScPrinter *printer, const Rules *rules,
				 const ScPrintColumn *column, const char **next, char *dest)
{
	const char *stored = *next;
	size_t size;

	if (column->len > 0)
	{
		stored = sc_stored_align(column, stored);
		*next = stored + column->len;
		return print_small(printer, rules, column, stored, stored,
						   (size_t) column->len, dest);
	}
	if (sc_likely(column->len == -1 && sc_stored_is_short(stored)))
	{
		size = sc_stored_size(stored);
		*next = stored + size;
		return print_small(printer, rules, column, stored, stored + 1,
						   size - 1, dest);
	}
	return sc_delimited_print_value(printer, column,
									sc_stored_take_value(column, next), true,
									dest);
}

/*
 * "nulls" is a constant, so that tuples without any get a loop of their own.
 */
static SC_ALWAYS_INLINE bool
print_tuple(ScPrinter *printer, const ScPrintPlan *plan, const Rules *rules,
			const char *tuple, bool nulls)
{
	const ScPrintColumn *column = plan->columns;
	const ScPrintColumn *end = column + plan->ncolumns;
	const char *next = sc_stored_data(tuple);
	char *dest = sc_print_begin_row(printer, plan);

	if (dest == NULL)
		return false;
	for (size_t i = 0; column < end; column++, i++)
	{
		bool null = nulls && sc_stored_is_null(tuple, i);

		if (sc_unlikely(column->method == SC_PRINT_SKIP))
		{
			if (!null)
				sc_stored_take_value(column, &next);
			continue;
		}
		if (null)
			dest = print_null(sc_delimited_style(plan), dest);
		else
			dest = print_next_value(printer, rules, column, &next, dest);
		if (sc_unlikely(dest == NULL))
			return false;
		dest = end_field(rules, dest);
	}
	end_row(printer, plan, rules, dest);
	return true;
}

size_t
sc_delimited_print_tuples(ScPrinter *printer, const char *base,
						  const uint32_t *offsets, size_t count, size_t enough)
{
	const ScPrintPlan *plan = printer->plan;
	Rules rules = rules_of(plan);
	size_t done = 0;

	for (; done < count && printer->out->len < enough; done++)
	{
		const char *tuple = base + offsets[done];
		bool printed;

		/* One pass will do if the tuple has all fields, in their order. */
		if (sc_unlikely(!plan->in_order ||
						sc_stored_natts(tuple) < plan->ncolumns))
		{
			sc_print_find_values(printer, tuple);
			printed = sc_delimited_print_row(printer, printer->values, true);
		}
		else if (sc_stored_has_nulls(tuple))
			printed = print_tuple(printer, plan, &rules, tuple, true);
		else
			printed = print_tuple(printer, plan, &rules, tuple, false);
		if (!printed)
			break;
	}
	return done;
}

/* Can no text made of these bytes need protection or conversion? */
static bool
is_harmless_alphabet(const ScDelimitedStyle *style, const char *alphabet)
{
	if (alphabet == NULL)
		return false;
	for (const char *c = alphabet; *c != '\0'; c++)
	{
		if ((uint8_t) *c < FIRST_HARMLESS || (uint8_t) *c > 0x7F ||
			*c == style->dialect.delimiter[0] ||
			*c == protector_of(&style->dialect))
			return false;
	}

	/* Nor may it equal the NULL string.  No printer writes an empty text. */
	return style->like_null_len == SIZE_MAX || style->like_null_len == 0 ||
		   strspn(style->like_null, alphabet) < style->like_null_len;
}

static ScPrintMethod
choose_method(const ScPrintPlan *plan, const ScPrintColumn *column)
{
	const ScDelimitedStyle *style = sc_delimited_style(plan);
	const ScValueType *type = &column->type;

	if (column->force_quote || plan->conversion == SC_CONVERT_EVERYTHING)
		return SC_PRINT_GENERAL;
	if (type->verbatim >= SC_SHORT_PAYLOAD && !style->lone_field)
		return SC_PRINT_VERBATIM;
	if (type->print != NULL && is_harmless_alphabet(style, type->alphabet))
		return SC_PRINT_IN_PLACE;
	return SC_PRINT_GENERAL;
}

void
sc_delimited_prepare(ScPrintPlan *plan)
{
	const ScDelimitedStyle *style = sc_delimited_style(plan);

	plan->needs_server = plan->conversion == SC_CONVERT_EVERYTHING;
	plan->row_room = 0;

	for (int i = 0; i < plan->nfields; i++)
	{
		ScPrintColumn *column = &plan->columns[plan->order[i]];
		size_t size = column->len > 0 ? (size_t) column->len
									  : SC_SHORT_PAYLOAD;
		size_t longest = VECTOR;

		if (column->method == SC_PRINT_SKIP)
			column->method = choose_method(plan, column);
		if (column->method == SC_PRINT_IN_PLACE)
			longest = 2 * size + column->type.slack;
		plan->row_room += sc_max(longest, style->null_len) +
						  style->dialect.delimiter_len;

		if (!sc_has_printer(&column->type))
			plan->needs_server = true;
	}
}
