/*-------------------------------------------------------------------------
 *
 * tsvector_parse.c
 *	  Parsing the text of a tsvector into its stored form.
 *
 * Nearly all such text was written by a server, and so is sorted already.  It
 * is stored as it is read: the entries in their place, and the data far enough
 * beyond, from where it moves down once their number is known.  Only if a
 * lexeme turns out to be out of order is the data made again.
 *
 * A lexeme's positions must rise.  Others are left to the server, which has
 * rules of its own for those that repeat or that are too large or too many.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <stdlib.h>

#include "value/base/digits.h"
#include "value/base/settings.h"
#include "value/base/vector.h"
#include "value/tsvector.h"

#define COUNT_SIZE 4

/* Text beyond this cannot fit the limit on data, except by repeating itself.
 */
#define LONGEST_TEXT ((size_t) 4 * SC_LEXEMES_MAX)

typedef struct TsvectorBuilder
{
	ScLexemeEntry *entries;
	size_t count;
	char *data; /* at an even address */
	char *end;	/* of the data so far */
} TsvectorBuilder;

typedef struct Lexeme
{
	const char *text; /* in a builder's data */
	ScLexemeEntry entry;
} Lexeme;

/* Order by bytes, and then by length.  Eight bytes nearly always decide. */
static SC_ALWAYS_INLINE int
compare_text(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t len = sc_min(a_len, b_len);
	size_t unused_bits = 64 - 8 * sc_min(len, 8);
	uint64_t a_start = __builtin_bswap64(sc_load(a, 8)) >> unused_bits;
	uint64_t b_start = __builtin_bswap64(sc_load(b, 8)) >> unused_bits;
	int order;

	if (sc_likely(a_start != b_start))
		return a_start < b_start ? -1 : 1;
	order = len > 8 ? memcmp(a, b, len) : 0;
	return order != 0 ? order : (int) a_len - (int) b_len;
}

/*
 * Copy a lexeme from after its opening quote.  Returns the place after its
 * closing quote, or NULL if there is none.
 */
static SC_ALWAYS_INLINE const char *
copy_quoted(const char *text, const char *end, char **out)
{
	while (text < end)
	{
		ScBytes bytes = sc_bytes_load(text);
		uint32_t found = sc_bytes_mask(
			(ScBytes) ((bytes == '\'') | (bytes == '\\')));
		size_t plain = __builtin_ctz(found | 1 << sizeof(ScBytes));

		sc_bytes_put(*out, bytes);
		*out += plain;
		text += plain;
		if (found == 0 || text >= end)
			continue;
		if (*text == '\'' && (text + 1 == end || text[1] != '\''))
			return text + 1;
		*(*out)++ = text[1];
		text += 2;
	}
	return NULL;
}

/*
 * Copy a lexeme that has no quotes, and return where it ends.  It stops at any
 * byte beyond ASCII, since the locale says which of those are spaces.
 */
static inline const char *
copy_bare(const char *text, const char *end, char **out)
{
	while (text < end && (uint8_t) *text > ' ' && (uint8_t) *text <= '~' &&
		   *text != ':' && *text != '\\')
		*(*out)++ = *text++;
	return text;
}

/*
 * Store the positions that follow the colon at "text", after the place of
 * their number.  Returns where they end, or NULL unless they rise.
 */
static SC_ALWAYS_INLINE const char *
read_positions(const char *text, const char *end, char **out)
{
	char *number = sc_align(*out, 2);
	uint32_t previous = 0;
	size_t count = 0;

	do
	{
		uint64_t digits = sc_load_digits(++text);
		size_t len = sc_min(__builtin_ctzll(sc_nondigits(digits) | UINT64_C(1)
																	   << 63) /
								8,
							end - text);
		uint32_t position;
		uint32_t letter;

		if (sc_unlikely(len - 1 >= 5))
			return NULL;
		position = sc_digits_value(digits << (64 - 8 * len));
		if (sc_unlikely(position <= previous || position > SC_POSITION_MAX ||
						count == SC_POSITIONS_MAX))
			return NULL;
		previous = position;
		text += len;

		letter = (uint8_t) ((*text | 0x20) - 'a');
		if (letter < 4 && text < end)
		{
			position |= (3 - letter) << SC_WEIGHT_SHIFT;
			text++;
		}
		sc_put(number + 2 * ++count, position, 2);
	} while (*text == ',' && text < end);

	*out = sc_put(number, count, 2) + 2 * count;
	return text;
}

/* Store the lexemes as they come, and say if each was greater than the last.
 */
static SC_ALWAYS_INLINE bool
read_lexemes(TsvectorBuilder *builder, const char *text, const char *end,
			 bool *sorted)
{
	const char *previous = NULL;
	size_t previous_len = 0;

	*sorted = true;
	for (; text < end; text++)
	{
		char *lexeme = builder->end;
		bool has_positions;
		size_t len;

		if (sc_likely(*text == '\''))
			text = copy_quoted(text + 1, end, &builder->end);
		else if (*text != ' ')
			text = copy_bare(text, end, &builder->end);
		else
			continue;
		len = builder->end - lexeme;
		if (sc_unlikely(text == NULL || len - 1 >= SC_LEXEME_MAX))
			return false;

		has_positions = *text == ':' && text < end;
		if (has_positions)
			text = read_positions(text, end, &builder->end);
		if (sc_unlikely(text == NULL || (*text != ' ' && text < end)))
			return false;

		builder->entries[builder->count++] =
			sc_lexeme_entry(lexeme - builder->data, len, has_positions);
		*sorted &= previous == NULL ||
				   compare_text(previous, previous_len, lexeme, len) < 0;
		previous = lexeme;
		previous_len = len;
	}
	return builder->end - builder->data <= SC_LEXEMES_MAX;
}

static inline int
compare_lexemes(const Lexeme *a, const Lexeme *b)
{
	return compare_text(a->text, sc_lexeme_len(a->entry), b->text,
						sc_lexeme_len(b->entry));
}

/* For qsort(): equal lexemes keep the order that they have in the text. */
static int
compare_stably(const void *a, const void *b)
{
	const Lexeme *first = a;
	const Lexeme *second = b;
	int order = compare_lexemes(first, second);

	return order != 0 ? order : (first->text < second->text ? -1 : 1);
}

/*
 * Add a list of positions, which starts with their number, to the newest
 * lexeme.  Returns false unless they continue to rise.
 */
static bool
append_positions(TsvectorBuilder *builder, const char *list)
{
	ScLexemeEntry *entry = &builder->entries[builder->count - 1];
	size_t added = sc_load(list, 2);
	size_t count;
	char *number;

	if (sc_lexeme_positions(*entry) == 0)
	{
		*entry |= sc_lexeme_entry(0, 0, true);
		builder->end = sc_store_word(builder->end, 0, 2);
	}
	number = builder->data + sc_lexeme_positions(*entry);
	count = sc_load(number, 2) + added;
	if (count > SC_POSITIONS_MAX ||
		(sc_load(list + 2, 2) & SC_POSITION_MAX) <=
			(sc_load(builder->end - 2, 2) & SC_POSITION_MAX))
		return false;
	sc_put(number, count, 2);
	builder->end = sc_copy_padded(builder->end, list + 2, 2 * added);
	return true;
}

/* In another order, each lexeme may need one more byte of alignment. */
static size_t
room_to_sort(const TsvectorBuilder *builder)
{
	return SC_PADDING + sizeof(uint64_t) +
		   builder->count * (sizeof(Lexeme) + 1) +
		   (builder->end - builder->data);
}

/* Make the data anew after its end, sorted and with equal lexemes merged. */
static bool
sort_lexemes(TsvectorBuilder *builder)
{
	const char *unsorted = builder->data;
	Lexeme *lexemes = (Lexeme *) sc_align(builder->end + SC_PADDING, 8);
	size_t count = builder->count;

	for (size_t i = 0; i < count; i++)
		lexemes[i] = (Lexeme){unsorted + sc_lexeme_offset(builder->entries[i]),
							  builder->entries[i]};
	qsort(lexemes, count, sizeof(Lexeme), compare_stably);

	builder->count = 0;
	builder->end = builder->data = (char *) (lexemes + count);
	for (size_t i = 0; i < count; i++)
	{
		size_t len = sc_lexeme_len(lexemes[i].entry);
		size_t positions = sc_lexeme_positions(lexemes[i].entry);

		if (i == 0 || compare_lexemes(&lexemes[i - 1], &lexemes[i]) != 0)
		{
			builder->entries[builder->count++] =
				sc_lexeme_entry(builder->end - builder->data, len, false);
			builder->end = sc_copy_padded(builder->end, lexemes[i].text, len);
		}
		if (builder->end - builder->data >= SC_LEXEMES_MAX ||
			(positions != 0 &&
			 !append_positions(builder, unsorted + positions)))
			return false;
	}
	return builder->end - builder->data <= SC_LEXEMES_MAX;
}

/*
 * The server steps through the text by characters, which comes to the same as
 * by bytes only if it is validly encoded.
 */
static bool
is_known_valid(const ScValueSettings *settings, const char *text, size_t len)
{
	if (sc_likely(settings->characters != SC_CHARACTERS_ASCII))
		return true;
	for (size_t i = 0; i < len; i++)
	{
		if ((uint8_t) text[i] > 0x7F)
			return false;
	}
	return true;
}

char *
sc_parse_tsvector(const ScValueType *type, const char *text, size_t len,
				  char *dest, ScValueRoom *room)
{
	/* Text takes two bytes for an entry, and one for two bytes of data. */
	size_t most_entries = len / 2 + 1;
	size_t most_data = 2 * len + 2;
	TsvectorBuilder builder = {0};
	char *payload;
	char *data;
	size_t size;
	bool sorted;

	if (len > LONGEST_TEXT || !is_known_valid(type->settings, text, len) ||
		!sc_has_room(room, dest,
					 SC_VARLENA_OVERHEAD + COUNT_SIZE +
						 most_entries * sizeof(ScLexemeEntry) + most_data))
		return NULL;

	payload = sc_align(dest, SC_VARLENA_HEADER) + SC_VARLENA_HEADER;
	builder.entries = (ScLexemeEntry *) (payload + COUNT_SIZE);
	builder.end = builder.data = (char *) (builder.entries + most_entries);
	if (!read_lexemes(&builder, text, text + len, &sorted))
		return NULL;
	sc_assert(builder.count <= most_entries &&
			  builder.end <= builder.data + most_data);
	if (sc_unlikely(!sorted) &&
		(!sc_has_room(room, dest,
					  builder.end - dest + room_to_sort(&builder)) ||
		 !sort_lexemes(&builder)))
		return NULL;

	sc_put(payload, builder.count, COUNT_SIZE);
	data = (char *) (builder.entries + builder.count);
	size = builder.end - builder.data;
	memmove(data, builder.data, size);
	return sc_finish_varlena(dest, payload, data + size - payload,
							 type->packable);
}
