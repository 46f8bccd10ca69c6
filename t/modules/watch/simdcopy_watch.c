/*-------------------------------------------------------------------------
 *
 * simdcopy_watch.c
 *	  A neighbour for the tests: a utility hook with an interest in COPY.
 *
 * simdcopy_watch.mode chooses one of the things that real hooks do with a
 * statement.  Afterwards, like an auditor, it reports the table and the count.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/copy.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "tcop/utility.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

typedef enum Mode
{
	MODE_PASS,		 /* pass the statement on as it is */
	MODE_PEEK,		 /* copy and print it, but pass on the original */
	MODE_NEST,		 /* first run another COPY, of the table "aside" */
	MODE_COPY,		 /* pass on a copy, which may be written to */
	MODE_REROUTE,	 /* pass on a copy that names the table "shard" */
	MODE_SUBSTITUTE, /* the same, but share the rest of the PlannedStmt */
	MODE_SCRIBBLE, /* name "shard" in the original, although it is read-only */
	MODE_RUN,	   /* call DoCopy() itself */
	MODE_SWALLOW,  /* report success, having done nothing */
	MODE_REFUSE	   /* raise an error */
} Mode;

static const struct config_enum_entry modes[] = {
	{"pass", MODE_PASS, false},
	{"peek", MODE_PEEK, false},
	{"nest", MODE_NEST, false},
	{"copy", MODE_COPY, false},
	{"reroute", MODE_REROUTE, false},
	{"substitute", MODE_SUBSTITUTE, false},
	{"scribble", MODE_SCRIBBLE, false},
	{"run", MODE_RUN, false},
	{"swallow", MODE_SWALLOW, false},
	{"refuse", MODE_REFUSE, false},
	{NULL, 0, false},
};

static int mode = MODE_PASS;
static ProcessUtility_hook_type next_hook;

static void
name_shard(Node *stmt)
{
	RangeVar *table = castNode(CopyStmt, stmt)->relation;

	if (table != NULL)
		table->relname = pstrdup("shard");
}

static void
copy_aside(void)
{
	SPI_connect();
	SPI_execute(
		"COPY aside FROM PROGRAM 'echo 1' (FORMAT simd_csv, parallel 2)",
		false, 0);
	SPI_finish();
}

/* Returns the statement to pass on, or NULL if it has been dealt with. */
static PlannedStmt *
meddle(PlannedStmt *pstmt, bool *read_only_tree, uint64 *rows)
{
	CopyStmt *stmt = castNode(CopyStmt, pstmt->utilityStmt);
	PlannedStmt *result = pstmt;

	switch ((Mode) mode)
	{
		case MODE_PASS:
			break;
		case MODE_PEEK:
			if (!equal(((PlannedStmt *) copyObjectImpl(pstmt))->utilityStmt,
					   stmt))
				elog(ERROR, "the copy differs from the statement");
			pfree(nodeToString(pstmt->rowMarks));
			break;
		case MODE_NEST:
			if (stmt->relation == NULL ||
				strcmp(stmt->relation->relname, "aside") != 0)
				copy_aside();
			break;
		case MODE_COPY:
			result = copyObjectImpl(pstmt);
			*read_only_tree = false;
			break;
		case MODE_REROUTE:
			result = copyObjectImpl(pstmt);
			name_shard(result->utilityStmt);
			break;
		case MODE_SUBSTITUTE:
			result = makeNode(PlannedStmt);
			*result = *pstmt;
			result->utilityStmt = copyObjectImpl(stmt);
			name_shard(result->utilityStmt);
			break;
		case MODE_SCRIBBLE:
			name_shard(pstmt->utilityStmt);
			break;
		case MODE_RUN:
		{
			ParseState *pstate = make_parsestate(NULL);

			pstate->p_sourcetext = "COPY";
			DoCopy(pstate, copyObjectImpl(stmt), 0, 0, rows);
			return NULL;
		}
		case MODE_SWALLOW:
			return NULL;
		case MODE_REFUSE:
			ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("COPY is forbidden here"));
	}
	return result;
}

static void
watch(PlannedStmt *pstmt, const char *query, bool read_only_tree,
	  ProcessUtilityContext context, ParamListInfo params,
	  QueryEnvironment *environment, DestReceiver *dest, QueryCompletion *qc)
{
	const CopyStmt *stmt = NULL;
	uint64 rows = 0;

	if (IsA(pstmt->utilityStmt, CopyStmt))
	{
		stmt = (CopyStmt *) pstmt->utilityStmt;
		pstmt = meddle(pstmt, &read_only_tree, &rows);
	}

	if (pstmt != NULL)
		next_hook(pstmt, query, read_only_tree, context, params, environment,
				  dest, qc);
	else if (qc != NULL)
		SetQueryCompletion(qc, CMDTAG_COPY, rows);

	if (stmt != NULL && stmt->relation != NULL && qc != NULL)
		ereport(NOTICE, errmsg("watched %s of " UINT64_FORMAT " rows for %s",
							   GetCommandTagName(qc->commandTag),
							   qc->nprocessed, stmt->relation->relname));
}

void
_PG_init(void)
{
	DefineCustomEnumVariable("simdcopy_watch.mode",
							 "Selects what is done with a COPY.", NULL, &mode,
							 MODE_PASS, modes, PGC_USERSET, 0, NULL, NULL,
							 NULL);
	next_hook = ProcessUtility_hook ? ProcessUtility_hook
									: standard_ProcessUtility;
	ProcessUtility_hook = watch;
}
