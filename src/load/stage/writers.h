/*-------------------------------------------------------------------------
 *
 * writers.h
 *	  Can any code that a load calls write to tables?
 *
 * Each of these returns a function that may, or InvalidOid if there is none.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_STAGE_WRITERS_H
#define SC_LOAD_STAGE_WRITERS_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

extern Oid sc_writer_in_expression(Node *expression);

/*
 * Among what tests a new row: its types' input functions and domains, CHECK
 * constraints, and the WHEN conditions of triggers.
 */
extern Oid sc_writer_in_checks(Relation rel);

/*
 * Among all that runs for a new row of a table or of any of its partitions:
 * the above, defaults, and the functions of row triggers, with those for
 * UPDATE if the load also updates rows.
 */
extern Oid sc_writer_in_table(Relation rel, bool updates);

/* Likewise, but for the functions whose OIDs are listed. */
extern Oid sc_other_writer_in_table(Relation rel, bool updates, List *excused);

/* Would a trigger fire under a given session_replication_role, or now? */
extern bool sc_trigger_fires(char tgenabled, bool as_replica);
extern bool sc_trigger_is_enabled(char tgenabled);

#endif /* SC_LOAD_STAGE_WRITERS_H */
