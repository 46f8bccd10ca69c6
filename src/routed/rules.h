/*-------------------------------------------------------------------------
 *
 * rules.h
 *	  Which statements on a table of Citus or TimescaleDB are ours to run.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ROUTED_RULES_H
#define SC_ROUTED_RULES_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

#include "load/stage/spec.h"
#include "routed/neighbour.h"

/* What the rules need to know of a COPY on a routed table. */
typedef struct ScRoutedCopy
{
	ScRouting routing;
	const CopyStmt *stmt;
	Relation rel;
	List *attnums; /* the columns that it names */
	const ScLoadSpec *load;
	bool accelerated;	   /* is its format a built-in one? */
	bool needs_simdcopy;   /* has it anything that built-in COPY lacks? */
	bool wants_our_reader; /* might built-in COPY not understand its input? */
} ScRoutedCopy;

/*
 * Where the rows of a locked table are, for a COPY that would run in the place
 * of "below".  A "strict" one is to see no more than built-in COPY does.
 */
extern ScRouting sc_copy_routing(ScCodeOwner below, Oid relid, bool is_from,
								 bool strict);

/* Why the table's extension would refuse what core allows, or NULL. */
extern const char *sc_routing_refusal(ScRouting routing, const CopyStmt *stmt);

/* Why the statement is to be left to the table's extension, or NULL. */
extern const char *sc_routing_obstacle(const ScRoutedCopy *copy);

/* Is this the reason for a load that any option of ours would have kept? */
extern bool sc_load_is_left_for_speed(const char *reason);

/* Is it the reason for such an export? */
extern bool sc_export_is_left_for_speed(const char *reason);

/* We cannot run the statement: raise an error if nobody else will either. */
extern void sc_routing_check_handover(ScRouting routing, const CopyStmt *stmt,
									  const char *reason);

/* The query that an export of these columns of a routed table stands for. */
extern RawStmt *sc_routing_query(ScRouting routing, Relation rel,
								 List *attnums);

#endif /* SC_ROUTED_RULES_H */
