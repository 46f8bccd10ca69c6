/*-------------------------------------------------------------------------
 *
 * code.h
 *	  Searching the code that a load runs for a function of some kind.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_STAGE_CODE_H
#define SC_LOAD_STAGE_CODE_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

typedef struct ScCodeSearch
{
	bool (*is_sought)(Oid function);

	/*
	 * Besides the functions that are named, and those that check a new value,
	 * search all that a value's type might bring in: its output function, its
	 * comparisons, and its cast to json.
	 */
	bool thorough;

	List *excused; /* OIDs of functions to pass over */
	Oid found;
} ScCodeSearch;

/* Each of these returns true if it has found one, and has then set "found". */
extern bool sc_search_function(Oid function, ScCodeSearch *search);
extern bool sc_search_expression(Node *node, ScCodeSearch *search);
extern bool sc_search_type(Oid type, ScCodeSearch *search);

/* This takes an expression as a catalog has it, or NULL. */
extern bool sc_search_stored_expression(const char *stored,
										ScCodeSearch *search);

/* What tests a new row: its types' input functions and domains, and CHECKs. */
extern bool sc_search_checks(Relation rel, ScCodeSearch *search);

#endif /* SC_LOAD_STAGE_CODE_H */
