/*-------------------------------------------------------------------------
 *
 * supplied.c
 *	  Running a COPY FROM on input that the caller has at hand.
 *
 * The statement takes the way of any other, so that it is admitted by the same
 * checks, and other extensions see it and route its rows.  When it reaches us,
 * we know it by the address of its text.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "nodes/makefuncs.h"
#include "tcop/utility.h"
#include "utils/snapmgr.h"

#include "statement/supplied.h"

static ScSuppliedInput *current = NULL;

ScSuppliedInput *
sc_supplied_input(const char *query_string)
{
	return current != NULL && current->text == query_string ? current : NULL;
}

void
sc_run_supplied(CopyStmt *stmt, ScSuppliedInput *input)
{
	ScSuppliedInput *outer = current;
	PlannedStmt *pstmt = makeNode(PlannedStmt);

	/*
	 * Whoever runs the statement without the input must fail before asking the
	 * client for any.  Others lack this option, and to us it is a bad name.
	 */
	Assert(stmt->is_from && stmt->filename == NULL);
	stmt->options = lappend(stmt->options,
							makeDefElem("files_table",
										(Node *) makeString(pstrdup("")), -1));

	pstmt->commandType = CMD_UTILITY;
	pstmt->utilityStmt = (Node *) stmt;
	pstmt->stmt_location = -1;

	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	current = input;
	PG_TRY();
	{
		ProcessUtility(pstmt, input->text, false, PROCESS_UTILITY_QUERY, NULL,
					   NULL, None_Receiver, NULL);
	}
	PG_FINALLY();
	{
		current = outer;
	}
	PG_END_TRY();
	PopActiveSnapshot();
}
