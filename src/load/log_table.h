/*-------------------------------------------------------------------------
 *
 * log_table.h
 *	  The tables in which loads keep their records.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_LOG_TABLE_H
#define SC_LOAD_LOG_TABLE_H

#include "executor/spi.h"

/*
 * Find the table that "name", the value of an option, stands for in SQL.  If
 * there is none, create it with this definition and no rights but its owner's.
 * It must not be the table that is being loaded.
 */
extern Oid sc_log_table(const char *option, const char *name, Oid loaded,
						const char *definition);

/* A table's name as SQL needs it, whatever the search path. */
extern char *sc_qualified_name(Oid relid);

extern bool sc_has_column(Oid relid, const char *name, Oid type);

/* A statement with parameters, of which a zero Datum is NULL. */
typedef struct ScCommand
{
	const char *sql;
	int nargs;
	const Oid *types;
	Datum *values;
	int plan_options;
	bool reads_latest; /* does it see all that has committed by now? */
} ScCommand;

/* Run a statement while connected to SPI, which keeps its result. */
extern void sc_run_command(const ScCommand *command);

/* Run one whose result is not wanted, and return its count of rows. */
extern uint64 sc_execute_command(const ScCommand *command);

/* A parameter of type text, or NULL. */
extern Datum sc_text_parameter(const char *text);

#endif /* SC_LOAD_LOG_TABLE_H */
