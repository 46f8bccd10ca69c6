/*-------------------------------------------------------------------------
 *
 * foreign_keys.c
 *	  The stage that checks foreign keys.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "load/stage.h"

/* Core's triggers check them. */
static void *
open_keys(ScTarget *target, void **shared)
{
	return NULL;
}

const ScLoadStage sc_foreign_key_stage = {.open = open_keys};
