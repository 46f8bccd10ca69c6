/*-------------------------------------------------------------------------
 *
 * copy.c
 *	  Setting up for a COPY that names one of our formats.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "storage/fd.h"

#include "io/file_list.h"
#include "io/source.h"
#include "sniff/advice.h"
#include "statement/copy.h"

ScCopy *
sc_copy_consider(const PlannedStmt *pstmt, const char *query_string,
				 QueryEnvironment *query_env)
{
	const ScFormat *format;
	bool accelerated;
	CopyStmt *stmt;
	ScOptions *options;
	ScCopy *copy;

	if (!IsA(pstmt->utilityStmt, CopyStmt))
		return NULL;
	format = sc_format_for(((CopyStmt *) pstmt->utilityStmt)->options,
						   &accelerated);
	if (format == NULL)
		return NULL;

	/* Analysis changes the tree, which a cached plan or core may yet need. */
	stmt = copyObjectImpl(pstmt->utilityStmt);
	options = sc_options_resolve(stmt->options, format, stmt->is_from,
								 accelerated);
	sc_offer_advice(options);

	copy = palloc0(sizeof(ScCopy));
	copy->stmt = stmt;
	copy->location = pstmt->stmt_location;
	copy->len = pstmt->stmt_len;
	copy->pstate = make_parsestate(NULL);
	copy->pstate->p_sourcetext = query_string;
	copy->pstate->p_queryEnv = query_env;
	copy->supplied = sc_supplied_input(query_string);
	copy->format = format;
	copy->options = options;
	copy->report.kernel = sc_kernel;
	copy->report.threads = 1;

	/* Only that column is read or written, so only it needs a privilege. */
	if (copy->options->file.document_column != NULL && stmt->attlist == NIL)
		stmt->attlist = list_make1(
			makeString(pstrdup(copy->options->file.document_column)));

	if (copy->stmt->query != NULL)
	{
		copy->query = makeNode(RawStmt);
		copy->query->stmt = copy->stmt->query;
		copy->query->stmt_location = pstmt->stmt_location;
		copy->query->stmt_len = pstmt->stmt_len;
	}
	return copy;
}

List *
sc_copy_sources(const ScCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	ScSourceSpec *source = palloc0(sizeof(ScSourceSpec));

	source->kind = stmt->filename == NULL ? SC_SOURCE_CLIENT
				   : stmt->is_program	  ? SC_SOURCE_PROGRAM
										  : SC_SOURCE_FILE;
	source->name = stmt->filename;
	source->nfields = list_length(copy->attnums);

	/* Core takes a wildcard for part of the name. */
	if (source->kind != SC_SOURCE_FILE || copy->options->file.strict)
		return list_make1(source);

	/* A feed may have a night without files, but a new table needs one. */
	if (copy->options->load.files_table != NULL &&
		!copy->options->create_table)
		return sc_list_files_if_any(stmt->filename);
	return sc_list_files(stmt->filename);
}

void
sc_copy_release(ScCopy *copy)
{
	for (int i = 0; i < list_length(copy->spools); i++)
		FileClose(list_nth_int(copy->spools, i));
	copy->spools = NIL;

	if (copy->rel != NULL)
		table_close(copy->rel, NoLock);
	copy->rel = NULL;
	free_parsestate(copy->pstate);
}
