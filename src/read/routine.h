/*-------------------------------------------------------------------------
 *
 * routine.h
 *	  Reading through a format's own CopyFromRoutine.
 *
 * A syntax without decode() leaves rows to the format's CopyFromOneRow:
 *
 *	- Without a splitter, it leaves them all.  They are pulled one at a time,
 *	  each when the reader is asked for it, so nothing runs ahead.
 *	- If the splitter stops, at whatever it does not like, the rest of the
 *	  source is pulled in the same way.
 *	- A record that the tuple builder calls doubtful is replayed: the format
 *	  is given its bytes again.
 *
 * So a batch path only has to be fast for good rows, and every error is the
 * routine's.  While rows are pulled, the text of the cursor's batch is the
 * input buffer, and each row becomes a record of it.  Thus the rest of the
 * reader finds a row's bytes where it always does.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_ROUTINE_H
#define SC_READ_ROUTINE_H

#include "format_api.h"
#include "read/internal.h"

/* What the format is being called for. */
typedef enum ScRoutinePhase
{
	SC_ROUTINE_IDLE,
	SC_ROUTINE_STARTING,
	SC_ROUTINE_PULLING,
	SC_ROUTINE_REPLAYING
} ScRoutinePhase;

/* This is what a CopyFromState points to, when a format is given one. */
typedef struct ScRoutineInput
{
	ScReader *reader;
	const SimdcopyFormat *format;
	SimdcopyRun run;
	ScRoutinePhase phase;

	/* About the current source */
	bool pulls;	 /* is the splitter out of the picture? */
	bool at_end; /* has CopyFromOneRow found no more rows? */

	/* About the current call; the offsets are in the batch's text. */
	size_t start;
	size_t taken;
	uint32 lines;

	/* About the current row */
	MemoryContext row_context;
	Datum *values;
	bool *nulls;
	const ErrorData *error; /* why it is bad, or NULL */
	ScPlace error_place;
} ScRoutineInput;

/* The syntax of a format that has no batch path. */
extern const ScSyntax sc_routine_syntax;

/* Returns NULL if the reader's syntax needs no routine. */
extern ScRoutineInput *sc_routine_create(ScReader *reader);

/* A source has been opened: call CopyFromStart. */
extern void sc_routine_start(ScRoutineInput *input);

/* The cursor has no next record.  Are further rows to be pulled? */
extern bool sc_routine_is_due(const ScRoutineInput *input);

/* If so, begin an empty batch, or call CopyFromEnd and return false. */
extern bool sc_routine_begin_batch(ScRoutineInput *input);

/* Add a row to the batch.  Returns false if the batch has ended. */
extern bool sc_routine_pull(ScRoutineInput *input);

/*
 * Give the current row the values of its fields that its tuple lacks.  Returns
 * false if it is bad and has been set aside.
 */
extern bool sc_routine_values(ScRoutineInput *input, Datum *values,
							  bool *nulls);

/* ---- The calls of SimdcopyApi, in routine_bytes.c and routine_fields.c ----
 */

extern int sc_routine_get_data(CopyFromState cstate, void *dest, int minread,
							   int maxread);
extern const char *sc_routine_get_bytes(CopyFromState cstate, int *len);
extern const char *sc_routine_get_line(CopyFromState cstate, int *len);
extern SimdcopyRun *sc_routine_run(CopyFromState cstate);
extern void sc_routine_convert_field(CopyFromState cstate, int field,
									 const char *data, int len, Datum *values,
									 bool *nulls);
extern void sc_routine_bad_row(CopyFromState cstate, int sqlerrcode,
							   const char *message);
extern void sc_routine_point_at_field(CopyFromState cstate, int field);

/*
 * routine_fields.c: take a step whose error makes the row bad, unless the row
 * is bad already.
 */
extern void sc_routine_attempt(ScRoutineInput *input, ScCatchLevel level,
							   ScStep step, void *arg);

#endif /* SC_READ_ROUTINE_H */
