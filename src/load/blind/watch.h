/*-------------------------------------------------------------------------
 *
 * watch.h
 *	  Holding rows back for as long as BEFORE ROW triggers cannot tell.
 *
 *     sc_watch_begin(watch);
 *     ... ExecBRInsertTriggers() or ExecBRUpdateTriggers() ...
 *     sc_watch_end(watch);
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_BLIND_WATCH_H
#define SC_LOAD_BLIND_WATCH_H

#include "nodes/execnodes.h"

typedef struct ScWatch ScWatch;

/*
 * Put all that is held back into the table.  This is called at most once
 * between the beginning and the end of a watch, just before the first
 * statement that is not proved blind.  It runs with the load's role,
 * search_path, error context and subtransaction, and may reset the executor's
 * per-tuple memory.
 */
typedef void (*ScReveal)(void *arg);

/* Can its BEFORE ROW triggers for a TRIGGER_TYPE_xxx event be watched? */
extern bool sc_can_watch_triggers(Relation rel, int event);

/* A watch is for one table's triggers, and lasts as long as the executor. */
extern ScWatch *sc_watch_create(EState *estate, ScReveal reveal, void *arg);

extern void sc_watch_begin(ScWatch *watch);

/* Returns whether the rows had to be revealed. */
extern bool sc_watch_end(ScWatch *watch);

/*
 * From now on, try to prove each trigger blind on every branch that the load
 * survives, and not only on those that it takes.
 */
extern void sc_watch_all_branches(ScWatch *watch);

/* Has that succeeded for this function? */
extern bool sc_watch_vouches_for(const ScWatch *watch, Oid function);

/* Has it for all that fire BEFORE INSERT?  Asking implies the above. */
extern bool sc_watch_is_quiet(ScWatch *watch, const TriggerDesc *triggers);

/* After an error: end whatever watch has begun.  The insert loop does this. */
extern void sc_watch_abort(void);

#endif /* SC_LOAD_BLIND_WATCH_H */
