/*-------------------------------------------------------------------------
 *
 * uuids.c
 *	  Random UUIDs, as gen_random_uuid() makes them, but many at a time.
 *
 * A call of the server's strong generator costs as much as loading a row,
 * almost regardless of how many bytes it is asked for.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/fmgrprotos.h"
#include "utils/uuid.h"

#include "util/uuids.h"

#define SUPPLY 256

struct ScUuids
{
	int left;
	pg_uuid_t random[SUPPLY];
};

/* The function has several names, uuidv4() among them. */
ScUuids *
sc_uuids_for(const Expr *expr)
{
	FmgrInfo function;

	if (!IsA(expr, FuncExpr))
		return NULL;
	fmgr_info(((const FuncExpr *) expr)->funcid, &function);
	return function.fn_addr == gen_random_uuid ? palloc0(sizeof(ScUuids))
											   : NULL;
}

Datum
sc_next_uuid(ScUuids *uuids)
{
	pg_uuid_t *uuid;

	if (uuids->left == 0)
	{
		if (!pg_strong_random(uuids->random, sizeof(uuids->random)))
			ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR),
					errmsg("could not generate random values"));
		uuids->left = SUPPLY;
	}

	/* RFC 9562 fixes six bits: the version, which is 4, and the variant. */
	uuid = &uuids->random[--uuids->left];
	uuid->data[6] = 0x40 | (uuid->data[6] & 0x0F);
	uuid->data[8] = 0x80 | (uuid->data[8] & 0x3F);
	return UUIDPGetDatum(uuid);
}
