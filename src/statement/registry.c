/*-------------------------------------------------------------------------
 *
 * registry.c
 *	  The formats, and which statements they take.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"

#include "statement/routine.h"
#include "statement/copy.h"

static const ScFormat formats[] = {
	{"simd_text", "text", false, &sc_from_routine, &sc_to_routine},
	{"simd_csv", "csv", true, &sc_from_routine, &sc_to_routine},
};

/* Qualifies a format option that sc_copy_disguise() has rewritten. */
#define DISGUISE "simdcopy"

/*
 * An extension whose utility hook is outside ours may run a COPY itself and
 * never pass it on; TimescaleDB does so for hypertables.  It knows only the
 * built-in names.  So the statement carries the built-in name, with a mark
 * that nobody else looks at.
 */
void
sc_copy_disguise(CopyStmt *stmt)
{
	DefElem *option = sc_option_find(stmt->options, "format");
	const char *name = option == NULL ? NULL : sc_option_word(option);

	for (size_t i = 0; name != NULL && i < lengthof(formats); i++)
	{
		if (strcmp(name, formats[i].name) == 0)
		{
			option->defnamespace = pstrdup(DISGUISE);
			option->arg = (Node *) makeString(pstrdup(formats[i].core_name));
		}
	}
}

/* The format that is to run the statement, or NULL if it is core's alone. */
static const ScFormat *
find_format(const CopyStmt *stmt, bool *accelerated)
{
	DefElem *option = sc_option_find(stmt->options, "format");
	const char *name = option == NULL ? "text" : sc_option_word(option);
	bool disguised = option != NULL && option->defnamespace != NULL &&
					 strcmp(option->defnamespace, DISGUISE) == 0;

	for (size_t i = 0; name != NULL && i < lengthof(formats); i++)
	{
		bool ours = strcmp(name, disguised ? formats[i].core_name
										   : formats[i].name) == 0;

		*accelerated = !ours && sc_accelerate &&
					   strcmp(name, formats[i].core_name) == 0;
		if (ours || *accelerated)
			return &formats[i];
	}
	return NULL;
}

ScCopy *
sc_copy_consider(const PlannedStmt *pstmt, const char *query_string,
				 QueryEnvironment *query_env)
{
	const ScFormat *format;
	bool accelerated;
	ScCopy *copy;

	if (!IsA(pstmt->utilityStmt, CopyStmt))
		return NULL;
	format = find_format((CopyStmt *) pstmt->utilityStmt, &accelerated);
	if (format == NULL)
		return NULL;

	/* Analysis changes the tree, which a cached plan or core may yet need. */
	copy = palloc0(sizeof(ScCopy));
	copy->stmt = copyObjectImpl(pstmt->utilityStmt);
	copy->pstate = make_parsestate(NULL);
	copy->pstate->p_sourcetext = query_string;
	copy->pstate->p_queryEnv = query_env;
	copy->format = format;
	copy->options = sc_options_sort(copy->stmt, format, accelerated);
	copy->report.kernel = sc_kernel;
	copy->report.threads = 1;

	if (copy->stmt->query != NULL)
	{
		copy->query = makeNode(RawStmt);
		copy->query->stmt = copy->stmt->query;
		copy->query->stmt_location = pstmt->stmt_location;
		copy->query->stmt_len = pstmt->stmt_len;
	}
	return copy;
}

void
sc_copy_release(ScCopy *copy)
{
	if (copy->rel != NULL)
		table_close(copy->rel, NoLock);
	copy->rel = NULL;
	free_parsestate(copy->pstate);
}
