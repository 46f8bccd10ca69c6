/*-------------------------------------------------------------------------
 *
 * to_routine.c
 *	  The CopyToRoutine of our text formats.
 *
 * One routine serves them all, since the writer prints through the format's
 * ScPrintSyntax.  It sees the rows that come in slots.  The pages of a heap
 * table go to the syntax directly, as a call for each row would cost more than
 * printing it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "export/writer.h"
#include "format/routine.h"

static void
to_out_func(CopyToState writer, Oid atttypid, FmgrInfo *finfo)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(atttypid, &function, &is_varlena);
	fmgr_info(function, finfo);
}

const CopyToRoutine sc_to_routine = {
	.CopyToOutFunc = to_out_func,
	.CopyToStart = sc_writer_print_header,
	.CopyToOneRow = sc_writer_print_slot,
	.CopyToEnd = sc_writer_print_lone_bom,
};
