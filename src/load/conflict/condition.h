/*-------------------------------------------------------------------------
 *
 * condition.h
 *	  The option update_where, which is the WHERE of ON CONFLICT DO UPDATE.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_CONDITION_H
#define SC_LOAD_CONFLICT_CONDITION_H

#include "nodes/execnodes.h"
#include "parser/parse_node.h"

#include "load/stage/spec.h"

typedef struct ScUpdateCondition
{
	Relation rel;
	Node *raw;			/* as it was parsed */
	Bitmapset *columns; /* that it reads of either row, as in key.h */
	bool is_volatile;	/* could it see the table as the load has left it? */

	/* These belong to condition.c. */
	Node *expr;
	PlannedStmt *plan;
} ScUpdateCondition;

/* A condition that is ready for the rows of one table or partition. */
typedef struct ScUpdateTest ScUpdateTest;

/* Analyse the option's text.  This checks no privilege on the table. */
extern ScUpdateCondition *sc_analyse_update_condition(const char *text,
													  Relation rel);

extern ScUpdateTest *sc_prepare_update_test(const ScUpdateCondition *condition,
											Relation table);

/* Is the condition true?  Garbage is left in the context's per-tuple memory.
 */
extern bool sc_update_is_wanted(ScUpdateTest *test, ExprContext *econtext,
								TupleTableSlot *old_row,
								TupleTableSlot *proposed);

/*
 * Raise an error if COPY's own WHERE, not yet analysed, looks as if it were
 * meant to be update_where.
 */
extern void sc_check_upsert_where(ParseState *pstate, const ScLoadSpec *spec,
								  Node *where);

#endif /* SC_LOAD_CONFLICT_CONDITION_H */
