/*-------------------------------------------------------------------------
 *
 * value.c
 *	  Packing the values of a foreign key into one Datum, and ordering them.
 *
 * In a packed key each value starts at a MAXALIGN boundary.  One that is
 * passed by value takes a whole Datum, and one of variable length is plain:
 * in line, not compressed, and with a four-byte header.
 *
 * Keys are told apart by their bytes.  Values that are equal though their
 * bytes differ, such as the numerics 1 and 1.0, are merely looked up twice.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "common/hashfn.h"
#include "port/pg_bswap.h"

#include "load/foreign_key/def.h"

static void
append_bytes(StringInfo buffer, const void *bytes, Size size)
{
	appendBinaryStringInfoNT(buffer, bytes, (int) size);
}

static void
append_varlena(StringInfo buffer, Datum value)
{
	struct varlena *plain = PG_DETOAST_DATUM_PACKED(value);
	Size size = VARSIZE_ANY_EXHDR(plain);
	varattrib_4b header;

	SET_VARSIZE(&header, VARHDRSZ + size);
	append_bytes(buffer, &header, VARHDRSZ);
	append_bytes(buffer, VARDATA_ANY(plain), size);
	if ((void *) plain != DatumGetPointer(value))
		pfree(plain);
}

Datum
sc_pack_key(const ScForeignKey *fkey, const Datum *values, StringInfo buffer)
{
	static const char padding[MAXIMUM_ALIGNOF] = {0};
	const int header = offsetof(ScPackedKey, data);
	ScPackedKey *packed;

	StaticAssertStmt(offsetof(ScPackedKey, data) % MAXIMUM_ALIGNOF == 0,
					 "the first value must be aligned");
	if (fkey->by_value)
		return values[0];

	Assert(buffer->maxlen > header);
	buffer->len = header;
	for (int i = 0; i < fkey->ncolumns; i++)
	{
		const ScForeignKeyColumn *column = &fkey->columns[i];

		if (column->by_value)
			append_bytes(buffer, &values[i], sizeof(Datum));
		else if (column->length > 0)
			append_bytes(buffer, DatumGetPointer(values[i]), column->length);
		else
			append_varlena(buffer, values[i]);
		if (buffer->len % MAXIMUM_ALIGNOF != 0)
			append_bytes(buffer, padding, MAXALIGN(buffer->len) - buffer->len);
	}

	packed = (ScPackedKey *) buffer->data;
	packed->size = buffer->len;
	packed->hash = hash_bytes((unsigned char *) packed->data,
							  buffer->len - header);
	return PointerGetDatum(packed);
}

static inline const char *
first_value(Datum key)
{
	return ((const ScPackedKey *) DatumGetPointer(key))->data;
}

/* Return the packed value at the cursor, and move that past it. */
static inline Datum
next_value(const ScForeignKeyColumn *column, const char **cursor)
{
	const char *value = *cursor;

	if (column->by_value)
	{
		*cursor += MAXALIGN(sizeof(Datum));
		return *(const Datum *) value;
	}
	*cursor += MAXALIGN(column->length > 0 ? (Size) column->length
										   : VARSIZE(value));
	return PointerGetDatum(value);
}

void
sc_key_arguments(ScForeignKey *fkey, Datum key, Datum *arguments)
{
	const char *cursor = fkey->by_value ? NULL : first_value(key);

	for (int i = 0; i < fkey->ncolumns; i++)
	{
		ScForeignKeyColumn *column = &fkey->columns[i];

		arguments[i] = cursor == NULL ? key : next_value(column, &cursor);
		if (OidIsValid(column->cast.fn_oid))
			arguments[i] = FunctionCall1(&column->cast, arguments[i]);
	}
}

/* The bytes of a packed value that is passed by reference. */
static inline Size
value_bytes(const ScForeignKeyColumn *column, Datum value, const char **bytes)
{
	const char *start = DatumGetPointer(value);

	*bytes = column->length > 0 ? start : start + VARHDRSZ;
	return column->length > 0 ? (Size) column->length
							  : VARSIZE(start) - VARHDRSZ;
}

/* Most types that are passed by value are signed integers underneath. */
static inline uint64
rank_of_integer(Datum value)
{
	return (uint64) value ^ (UINT64CONST(1) << 63);
}

uint64
sc_key_rank(const ScForeignKey *fkey, Datum key)
{
	const ScForeignKeyColumn *column = &fkey->columns[0];
	const char *cursor;
	const char *bytes;
	uint64 prefix = 0;
	Size size;

	if (fkey->by_value)
		return rank_of_integer(key);
	cursor = first_value(key);
	if (column->by_value)
		return rank_of_integer(next_value(column, &cursor));

	size = value_bytes(column, next_value(column, &cursor), &bytes);
	memcpy(&prefix, bytes, Min(size, sizeof(prefix)));
	return pg_ntoh64(prefix);
}

static inline int
compare_values(const ScForeignKeyColumn *column, Datum a, Datum b)
{
	const char *a_bytes;
	const char *b_bytes;
	Size a_size;
	Size b_size;
	int order;

	if (column->by_value)
		return (rank_of_integer(a) > rank_of_integer(b)) -
			   (rank_of_integer(a) < rank_of_integer(b));

	a_size = value_bytes(column, a, &a_bytes);
	b_size = value_bytes(column, b, &b_bytes);
	order = memcmp(a_bytes, b_bytes, Min(a_size, b_size));
	return order != 0 ? order : (a_size > b_size) - (a_size < b_size);
}

int
sc_compare_packed_keys(const ScForeignKey *fkey, Datum a, Datum b)
{
	const char *a_cursor = first_value(a);
	const char *b_cursor = first_value(b);
	int order = 0;

	Assert(!fkey->by_value);
	for (int i = 0; order == 0 && i < fkey->ncolumns; i++)
	{
		const ScForeignKeyColumn *column = &fkey->columns[i];

		order = compare_values(column, next_value(column, &a_cursor),
							   next_value(column, &b_cursor));
	}
	return order;
}
