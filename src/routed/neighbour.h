/*-------------------------------------------------------------------------
 *
 * neighbour.h
 *	  The other extensions that simdcopy knows by name.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ROUTED_NEIGHBOUR_H
#define SC_ROUTED_NEIGHBOUR_H

/* Whose code lies at an address. */
typedef enum ScCodeOwner
{
	SC_OWNER_CORE, /* the server's own executable */
	SC_OWNER_CITUS,
	SC_OWNER_TIMESCALEDB,
	SC_OWNER_OTHER /* any other library, simdcopy included */
} ScCodeOwner;

/* Where the rows of a table really go. */
typedef enum ScRouting
{
	SC_ROUTING_NONE,		 /* into the table itself */
	SC_ROUTING_CITUS,		 /* into shards, by their values */
	SC_ROUTING_CITUS_APPEND, /* into the shard that a COPY names */
	SC_ROUTING_TIMESCALEDB	 /* into chunks */
} ScRouting;

extern ScCodeOwner sc_code_owner(uintptr_t address);

/*
 * Where "router" keeps the rows of a table.  The answer stays true only for as
 * long as the caller has the table locked.
 */
extern ScRouting sc_table_routing(ScCodeOwner router, Oid relid);

#endif /* SC_ROUTED_NEIGHBOUR_H */
