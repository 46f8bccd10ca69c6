/*-------------------------------------------------------------------------
 *
 * binary.c
 *	  The routines of simd_binary, with the bytes and errors of built-in COPY.
 *
 * Reading is whole as it stands here, on the calls that any format has.  The
 * batch paths in syntax/binary/ only take the good rows off its hands.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "export/writer.h"
#include "format/routine.h"
#include "syntax/binary/wire.h"

/* The string's own NUL is the last byte of the signature. */
static const char signature[] = "PGCOPY\n\377\r\n";

/* A reader must understand the upper half of the header's flags. */
#define FLAG_OIDS 0x00010000U
#define CRITICAL_FLAGS 0xFFFF0000U

#define SKIP_STEP 8192

static void
raise_malformed(const char *message)
{
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("%s", message));
}

/* The next bytes, or NULL if there are fewer. */
static const char *
get_exactly(CopyFromState cstate, int wanted)
{
	int len = wanted;
	const char *bytes = sc_format_api.get_bytes(cstate, &len);

	return len == wanted ? bytes : NULL;
}

static int32
get_length(CopyFromState cstate, const char *message_at_end)
{
	const char *bytes = get_exactly(cstate, SC_WIRE_LENGTH_SIZE);

	if (bytes == NULL)
		raise_malformed(message_at_end);
	return sc_wire_length(bytes);
}

static void
from_in_func(CopyFromState cstate, Oid atttypid, FmgrInfo *finfo,
			 Oid *typioparam)
{
	Oid function;

	getTypeBinaryInputInfo(atttypid, &function, typioparam);
	fmgr_info(function, finfo);
}

static void
from_start(CopyFromState cstate, TupleDesc tupDesc)
{
	const char *const no_length = "invalid COPY file header (missing length)";
	const char *start = get_exactly(cstate, sizeof(signature));
	uint32 flags;
	int32 extension;

	if (start == NULL || memcmp(start, signature, sizeof(signature)) != 0)
		raise_malformed("COPY file signature not recognized");

	flags = (uint32) get_length(cstate,
								"invalid COPY file header (missing flags)");
	if (flags & FLAG_OIDS)
		raise_malformed("invalid COPY file header (WITH OIDS)");
	if (flags & CRITICAL_FLAGS)
		raise_malformed("unrecognized critical flags in COPY file header");

	extension = get_length(cstate, no_length);
	if (extension < 0)
		raise_malformed(no_length);
	for (; extension > 0; extension -= SKIP_STEP)
	{
		if (get_exactly(cstate, Min(extension, SKIP_STEP)) == NULL)
			raise_malformed("invalid COPY file header (wrong length)");
	}
}

static void
read_field(CopyFromState cstate, int field, Datum *values, bool *nulls)
{
	const char *const cut_short = "unexpected EOF in COPY data";
	const char *bytes = NULL;
	int32 length;

	sc_format_api.point_at_field(cstate, field);
	length = get_length(cstate, cut_short);
	if (length < SC_WIRE_NONE)
		raise_malformed("invalid field size");

	/* No value can be this long, which core finds out from its buffer. */
	if (length >= (int32) MaxAllocSize)
		enlargeStringInfo(makeStringInfo(), length);

	if (length != SC_WIRE_NONE &&
		(bytes = get_exactly(cstate, length)) == NULL)
		raise_malformed(cut_short);
	sc_format_api.convert_field(cstate, field, bytes, length, values, nulls);
}

/* After a wrong count or length, no later row can be trusted to be one. */
static bool
from_one_row(CopyFromState cstate, ExprContext *econtext, Datum *values,
			 bool *nulls)
{
	int nfields = list_length(sc_format_api.from_run(cstate)->attnums);
	const char *start = get_exactly(cstate, SC_WIRE_COUNT_SIZE);
	int count;

	if (start == NULL)
		return false;

	count = sc_wire_count(start);
	if (count == SC_WIRE_NONE)
	{
		if (get_exactly(cstate, 1) != NULL)
			raise_malformed("received copy data after EOF marker");
		return false;
	}
	if (count != nfields)
		raise_malformed(
			psprintf("row field count is %d, expected %d", count, nfields));

	for (int field = 0; field < nfields; field++)
		read_field(cstate, field, values, nulls);
	return true;
}

static void
from_end(CopyFromState cstate)
{
}

const CopyFromRoutine sc_binary_from_routine = {
	.CopyFromInFunc = from_in_func,
	.CopyFromStart = from_start,
	.CopyFromOneRow = from_one_row,
	.CopyFromEnd = from_end,
};

static void
to_out_func(CopyToState cstate, Oid atttypid, FmgrInfo *finfo)
{
	Oid function;
	bool is_varlena;

	getTypeBinaryOutputInfo(atttypid, &function, &is_varlena);
	fmgr_info(function, finfo);
}

/* As in core, the header shares a message with whatever follows it. */
static void
to_start(CopyToState cstate, TupleDesc tupDesc)
{
	const int32 flags_and_extension[] = {0, 0};

	sc_format_api.send_data(cstate, signature, sizeof(signature));
	sc_format_api.send_data(cstate, flags_and_extension,
							sizeof(flags_and_extension));
}

static void
to_end(CopyToState cstate)
{
	char trailer[SC_WIRE_COUNT_SIZE];

	(void) sc_wire_put_count(trailer, SC_WIRE_NONE);
	sc_format_api.send_data(cstate, trailer, sizeof(trailer));
}

const CopyToRoutine sc_binary_to_routine = {
	.CopyToOutFunc = to_out_func,
	.CopyToStart = to_start,
	.CopyToOneRow = sc_writer_print_slot,
	.CopyToEnd = to_end,
};
