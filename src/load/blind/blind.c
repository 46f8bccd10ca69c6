/*-------------------------------------------------------------------------
 *
 * blind.c
 *	  Proofs that expressions, types and a table's checks are blind.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_trigger.h"
#include "utils/rel.h"

#include "load/blind/blind.h"
#include "load/stage/code.h"

static bool
may_see_in_statement(Oid function)
{
	return !sc_function_is_blind(function, SC_IN_STATEMENT);
}

static bool
may_see_in_trigger(Oid function)
{
	return !sc_function_is_blind(function, SC_IN_TRIGGER);
}

static bool
may_see_in_stage(Oid function)
{
	return !sc_function_is_blind(function, SC_IN_STAGE);
}

static ScCodeSearch
search_from(ScVantage vantage)
{
	static bool (*const may_see[])(Oid) = {
		[SC_IN_STATEMENT] = may_see_in_statement,
		[SC_IN_TRIGGER] = may_see_in_trigger,
		[SC_IN_STAGE] = may_see_in_stage,
	};

	return (ScCodeSearch){.is_sought = may_see[vantage], .thorough = true};
}

bool
sc_expression_is_blind(Node *expression, ScVantage vantage)
{
	ScCodeSearch search = search_from(vantage);

	return !sc_search_expression(expression, &search);
}

bool
sc_type_is_blind(Oid type, ScVantage vantage)
{
	ScCodeSearch search = search_from(vantage);

	return !sc_search_type(type, &search);
}

/*
 * Generated columns, indexes and partition keys need no proof, since the
 * server allows only immutable functions in them.
 */
bool
sc_checks_are_blind(Relation rel, bool updates)
{
	const TriggerDesc *triggers = rel->trigdesc;
	ScCodeSearch search = search_from(SC_IN_STATEMENT);

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];
		bool is_on_time = TRIGGER_FOR_BEFORE(trigger->tgtype) &&
						  !(updates && TRIGGER_FOR_UPDATE(trigger->tgtype));
		ScCodeSearch condition = search_from(is_on_time ? SC_IN_STATEMENT
														: SC_IN_STAGE);

		if (TRIGGER_FOR_ROW(trigger->tgtype) &&
			(TRIGGER_FOR_INSERT(trigger->tgtype) ||
			 (updates && TRIGGER_FOR_UPDATE(trigger->tgtype))) &&
			sc_search_stored_expression(trigger->tgqual, &condition))
			return false;
	}
	return !sc_search_checks(rel, &search);
}
