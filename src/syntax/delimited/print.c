/*-------------------------------------------------------------------------
 *
 * print.c
 *	  The row loops of COPY TO.
 *
 * A heap tuple is taken apart and printed in one pass.  The loop itself deals
 * with the common values: those that a printer can write straight into the
 * output, and short texts in which no byte is special.  Room for a whole row
 * of these is made beforehand.  Everything else goes to print_value.c.
 *
 * Each field is followed by a delimiter, and the end of the row takes the last
 * one back.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/delimited/print_stored.h"
#include "syntax/delimited/print_value.h"

/* One vector, of the width that every CPU has. */
#define GLANCE 16
typedef uint8_t Lanes __attribute__((vector_size(GLANCE)));
typedef uint64_t Words __attribute__((vector_size(GLANCE)));

/* No byte below this is taken for harmless, so CR, LF and tab are not. */
#define FIRST_HARMLESS ('\r' + 1)

/* What the loops want to keep in registers. */
typedef struct Syntax
{
	Lanes separator;
	Lanes protector;	 /* the quote or the backslash */
	Lanes harmless_span; /* from FIRST_HARMLESS to the last harmless byte */
	uint64_t delimiter;
	size_t delimiter_len;
	size_t like_null_len;
} Syntax;

static char
protector_of(const ScDialect *dialect)
{
	if (dialect->protection == SC_PROTECT_BACKSLASH)
		return '\\';
	if (dialect->protection == SC_PROTECT_NOTHING)
		return '\n';
	return dialect->quote;
}

static SC_ALWAYS_INLINE Syntax
syntax_of(const ScPrintStyle *style)
{
	uint8_t last = style->conversion == SC_CONVERT_NOTHING ? 0xFF : 0x7F;
	Lanes zero = {0};
	Syntax syntax;

	syntax.separator = zero + (uint8_t) style->dialect.delimiter[0];
	syntax.protector = zero + (uint8_t) protector_of(&style->dialect);
	syntax.harmless_span = zero + (uint8_t) (last - FIRST_HARMLESS);
	memcpy(&syntax.delimiter, style->dialect.delimiter, SC_MAX_DELIMITER);
	syntax.delimiter_len = style->dialect.delimiter_len;
	syntax.like_null_len = style->like_null_len;
	return syntax;
}

static SC_ALWAYS_INLINE bool
is_harmless(const Syntax *syntax, Lanes bytes, size_t len)
{
	static const int8_t window[2 * GLANCE] = {-1, -1, -1, -1, -1, -1, -1, -1,
											  -1, -1, -1, -1, -1, -1, -1, -1};
	Words wanted;
	Words special;

	memcpy(&wanted, window + GLANCE - len, GLANCE);
	special = (Words) (bytes == syntax->separator) |
			  (Words) (bytes == syntax->protector) |
			  (Words) (bytes - FIRST_HARMLESS > syntax->harmless_span);
	special &= wanted;
	return (special[0] | special[1]) == 0;
}

/* Copy a padded text of up to GLANCE bytes.  Does it need no second look? */
static SC_ALWAYS_INLINE bool
copy_padded(const Syntax *syntax, const char *text, size_t len, char *dest)
{
	Lanes bytes;

	memcpy(&bytes, text, GLANCE);
	memcpy(dest, &bytes, GLANCE);
	return is_harmless(syntax, bytes, len);
}

static SC_ALWAYS_INLINE uint64_t
copy_piece(const char *text, size_t offset, size_t width, char *dest)
{
	uint64_t piece = 0;

	memcpy(&piece, text + offset, width);
	memcpy(dest + offset, &piece, width);
	return piece;
}

/* The same without padding, in pieces that may overlap. */
static SC_ALWAYS_INLINE bool
copy_unpadded(const Syntax *syntax, const char *text, size_t len, char *dest)
{
	Words pieces = {0, 0};

	if (len >= 8)
	{
		pieces = (Words){copy_piece(text, 0, 8, dest),
						 copy_piece(text, len - 8, 8, dest)};
		return is_harmless(syntax, (Lanes) pieces, 16);
	}
	if (len >= 4)
	{
		pieces[0] = copy_piece(text, 0, 4, dest) |
					copy_piece(text, len - 4, 4, dest) << 32;
		return is_harmless(syntax, (Lanes) pieces, 8);
	}
	if (len == 0)
		return true;
	pieces[0] = copy_piece(text, 0, 1, dest) |
				copy_piece(text, len / 2, 1, dest) << 8 |
				copy_piece(text, len - 1, 1, dest) << 16;
	return is_harmless(syntax, (Lanes) pieces, 3);
}

/*
 * Print a value of fixed size or with a 1-byte header; the payload is padded.
 */
static SC_ALWAYS_INLINE char *
print_small(ScPrinter *printer, const Syntax *syntax,
			const ScPrintColumn *column, const char *stored,
			const char *payload, size_t size, char *dest)
{
	if (column->method == SC_PRINT_VERBATIM)
	{
		if (sc_likely(size <= GLANCE && size != syntax->like_null_len &&
					  copy_padded(syntax, payload, size, dest)))
			return dest + size;
		return sc_print_text(printer, column, payload, size, dest);
	}
	if (sc_likely(column->method == SC_PRINT_IN_PLACE))
	{
		char *end = column->type.print(&column->type, payload, size, dest);

		if (sc_likely(end != NULL))
			return end;
	}
	return sc_print_value(printer, column, stored, false, dest);
}

static SC_ALWAYS_INLINE char *
print_null(const ScPrintStyle *style, char *dest)
{
	if (sc_likely(style->null_len <= GLANCE))
		memcpy(dest, style->null, GLANCE);
	else
		memcpy(dest, style->null, style->null_len);
	return dest + style->null_len;
}

static SC_ALWAYS_INLINE char *
end_field(const Syntax *syntax, char *dest)
{
	memcpy(dest, &syntax->delimiter, SC_MAX_DELIMITER);
	return dest + syntax->delimiter_len;
}

/* Where the first field goes, or NULL for want of a host. */
static SC_ALWAYS_INLINE char *
begin_row(ScPrinter *printer, const ScPrintPlan *plan)
{
	ScPrintBuffer *out = printer->out;
	char *dest = out->data + out->len;

	if (sc_unlikely(out->len + plan->row_room > out->room))
	{
		dest = sc_print_reserve(printer, dest, 0);
		if (dest == NULL)
			return NULL;
	}
	return dest + (plan->style.framed ? sizeof(uint32_t) : 0);
}

static SC_ALWAYS_INLINE void
end_row(ScPrintBuffer *out, const ScPrintPlan *plan, char *dest)
{
	char *row = out->data + out->len;

	if (plan->nfields > 0)
		dest -= plan->style.dialect.delimiter_len;
	if (plan->style.crlf)
		*dest++ = '\r';
	*dest++ = '\n';
	out->len += (size_t) (dest - row);

	if (plan->style.framed)
	{
		uint32_t len = sc_print_frame((size_t) (dest - row) - sizeof(len));

		memcpy(row, &len, sizeof(len));
	}
}

/* Print a value that is not null and may have nothing readable after it. */
static SC_ALWAYS_INLINE char *
print_unpadded(ScPrinter *printer, const Syntax *syntax,
			   const ScPrintColumn *column, const char *stored, char *dest)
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
		if (column->method == SC_PRINT_VERBATIM && size <= GLANCE &&
			size != syntax->like_null_len &&
			copy_unpadded(syntax, stored + 1, size, dest))
			return dest + size;
		memcpy(payload, stored + 1, size);
	}
	else
		return sc_print_value(printer, column, stored, false, dest);

	return print_small(printer, syntax, column, stored, payload, size, dest);
}

bool
sc_print_row(ScPrinter *printer, const char *const *values)
{
	const ScPrintPlan *plan = printer->plan;
	Syntax syntax = syntax_of(&plan->style);
	char *dest = begin_row(printer, plan);

	if (dest == NULL)
		return false;
	for (int i = 0; i < plan->nfields; i++)
	{
		int index = plan->order[i];

		if (values[index] == NULL)
			dest = print_null(&plan->style, dest);
		else
			dest = print_unpadded(printer, &syntax, &plan->columns[index],
								  values[index], dest);
		if (dest == NULL)
			return false;
		dest = end_field(&syntax, dest);
	}
	end_row(printer->out, plan, dest);
	return true;
}

static SC_ALWAYS_INLINE bool
has_nulls(const char *tuple)
{
	return (tuple[SC_TUPLE_INFOMASK] & SC_TUPLE_HAS_NULL) != 0;
}

static SC_ALWAYS_INLINE bool
is_null(const char *tuple, size_t index)
{
	return ((uint8_t) tuple[SC_TUPLE_BITS + index / 8] >> index % 8 & 1) == 0;
}

static SC_ALWAYS_INLINE const char *
align(const ScPrintColumn *column, const char *at)
{
	return at + (-(uintptr_t) at & column->align_mask);
}

/* Find the column's value at or after *next, and move *next past it. */
static inline const char *
take_value(const ScPrintColumn *column, const char **next)
{
	const char *stored = *next;

	/* Padding is zeroes, and a 1-byte header, which has none, is not zero. */
	if (column->len != -1 || stored[0] == 0)
		stored = align(column, stored);

	if (column->len > 0)
		*next = stored + column->len;
	else if (column->len == -1)
		*next = stored + sc_stored_size(stored);
	else
		*next = stored + strlen(stored) + 1;
	return stored;
}

/* For tuples that lack columns, or have them in another order. */
static bool
print_tuple_in_two_passes(ScPrinter *printer, const char *tuple)
{
	const ScPrintPlan *plan = printer->plan;
	const char *next = tuple + (uint8_t) tuple[SC_TUPLE_HOFF];
	int natts = sc_stored_natts(tuple);

	for (int i = 0; i < plan->ncolumns; i++)
	{
		if (i >= natts)
			printer->values[i] = plan->columns[i].missing;
		else if (has_nulls(tuple) && is_null(tuple, (size_t) i))
			printer->values[i] = NULL;
		else
			printer->values[i] = take_value(&plan->columns[i], &next);
	}
	return sc_print_row(printer, printer->values);
}

static SC_ALWAYS_INLINE char *
print_next_value(ScPrinter *printer, const Syntax *syntax,
				 const ScPrintColumn *column, const char **next, char *dest)
{
	const char *stored = *next;
	size_t size;

	if (column->len > 0)
	{
		stored = align(column, stored);
		*next = stored + column->len;
		return print_small(printer, syntax, column, stored, stored,
						   (size_t) column->len, dest);
	}
	if (sc_likely(column->len == -1 && sc_stored_is_short(stored)))
	{
		size = sc_stored_size(stored);
		*next = stored + size;
		return print_small(printer, syntax, column, stored, stored + 1,
						   size - 1, dest);
	}
	return sc_print_value(printer, column, take_value(column, next), true,
						  dest);
}

static SC_ALWAYS_INLINE bool
print_tuple(ScPrinter *printer, const ScPrintPlan *plan, const Syntax *syntax,
			const char *tuple, bool nulls)
{
	const ScPrintColumn *column = plan->columns;
	const ScPrintColumn *end = column + plan->ncolumns;
	const char *next = tuple + (uint8_t) tuple[SC_TUPLE_HOFF];
	char *dest = begin_row(printer, plan);

	if (dest == NULL)
		return false;
	for (size_t i = 0; column < end; column++, i++)
	{
		bool null = nulls && is_null(tuple, i);

		if (sc_unlikely(column->method == SC_PRINT_SKIP))
		{
			if (!null)
				take_value(column, &next);
			continue;
		}
		if (null)
			dest = print_null(&plan->style, dest);
		else
			dest = print_next_value(printer, syntax, column, &next, dest);
		if (sc_unlikely(dest == NULL))
			return false;
		dest = end_field(syntax, dest);
	}
	end_row(printer->out, plan, dest);
	return true;
}

size_t
sc_print_tuples(ScPrinter *printer, const char *base, const uint32_t *offsets,
				size_t count, size_t enough)
{
	const ScPrintPlan *plan = printer->plan;
	Syntax syntax = syntax_of(&plan->style);
	size_t done = 0;

	for (; done < count && printer->out->len < enough; done++)
	{
		const char *tuple = base + offsets[done];
		bool printed;

		if (sc_unlikely(!plan->in_order ||
						sc_stored_natts(tuple) < plan->ncolumns))
			printed = print_tuple_in_two_passes(printer, tuple);
		else if (has_nulls(tuple))
			printed = print_tuple(printer, plan, &syntax, tuple, true);
		else
			printed = print_tuple(printer, plan, &syntax, tuple, false);
		if (!printed)
			break;
	}
	return done;
}

/* Can no text made of these bytes need protection or conversion? */
static bool
is_harmless_alphabet(const ScPrintStyle *style, const char *alphabet)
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

	/* No printer writes an empty text. */
	return style->like_null_len == SIZE_MAX || style->like_null_len == 0 ||
		   strspn(style->like_null, alphabet) < style->like_null_len;
}

static ScPrintMethod
choose_method(const ScPrintStyle *style, const ScPrintColumn *column)
{
	const ScValueType *type = &column->type;

	if (column->force_quote || column->defuse_formulas ||
		style->conversion == SC_CONVERT_EVERYTHING)
		return SC_PRINT_GENERAL;
	if (type->verbatim >= SC_SHORT_PAYLOAD && !style->lone_field)
		return SC_PRINT_VERBATIM;
	if (type->print != NULL && is_harmless_alphabet(style, type->alphabet))
		return SC_PRINT_IN_PLACE;
	return SC_PRINT_GENERAL;
}

void
sc_print_prepare(ScPrintPlan *plan)
{
	plan->in_order = true;
	plan->needs_host = plan->style.conversion == SC_CONVERT_EVERYTHING;
	plan->row_room = sizeof(uint32_t) + strlen("\r\n");

	for (int i = 0; i < plan->nfields; i++)
	{
		ScPrintColumn *column = &plan->columns[plan->order[i]];
		size_t size = column->len > 0 ? (size_t) column->len
									  : SC_SHORT_PAYLOAD;
		size_t longest = GLANCE;

		column->position = i;
		column->method = choose_method(&plan->style, column);
		if (column->method == SC_PRINT_IN_PLACE)
			longest = 2 * size + column->type.slack;
		plan->row_room += sc_max(longest, plan->style.null_len) +
						  plan->style.dialect.delimiter_len;

		if (i > 0 && plan->order[i] < plan->order[i - 1])
			plan->in_order = false;
		if (!sc_has_printer(&column->type))
			plan->needs_host = true;
	}
}
