/*-------------------------------------------------------------------------
 *
 * beneath.c
 *	  Regaining control of a COPY beneath all other utility hooks.
 *
 * A hook that was installed before ours lies between us and core.  It must see
 * each COPY, may refuse it or run it, and expects the work to be done while it
 * waits for standard_ProcessUtility().  PostgreSQL has no hook below that
 * point, so this file makes one out of two public interfaces that were meant
 * for other things: standard_ProcessUtility() begins by copying a tree that is
 * marked read-only, and copying an ExtensibleNode calls the node's owner.
 *
 * 1. The hooks get a real CopyStmt, marked read-only.  Its PlannedStmt has an
 *	  ExtensibleNode, the "tripwire", in rowMarks.  Utility statements make no
 *	  use of that list, and it is copied before utilityStmt is.
 *
 * 2. When the tripwire is copied, we look at the stack to see by whom.  If it
 *	  is core, we turn the CopyStmt into an ExtensibleNode too, in place.
 *
 * 3. That node is copied next.  We turn it back, run the COPY, and give core
 *	  as its "copy" a statement that does nothing.
 *
 * The COPY is run only in the last step, when it is certain that core will not
 * run it again.  If a hook does anything that we did not expect, such as to
 * change the statement or to pass on a copy of it, that step is never reached,
 * and what remains is an ordinary COPY with a harmless extra node.
 *
 * Two hooks copy every statement, and are known well enough to go further.
 * Citus refuses to load unless it is the innermost hook, so its copying counts
 * as core's.  TimescaleDB passes its copy on still marked read-only, so we
 * move the tripwire there.
 *
 * None of this is used when ours is the innermost hook, or when
 * simdcopy.beneath_hooks is off.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <unwind.h>

#include "access/xact.h"
#include "nodes/extensible.h"

#include "pure.h"
#include "statement/hooks/beneath.h"

#define NODE_NAME "sc_wire"

/* Each of our nodes has room to become any of these. */
typedef union Shape
{
	ExtensibleNode extensible;
	CopyStmt copy;
	VariableSetStmt set;
} Shape;

/*
 * An ExtensibleNode has its name where a CopyStmt has its table.  If a hook
 * passes on the tripwire with another statement, step 3 never comes, and the
 * hook may yet look at the table of the statement that it was given.  So the
 * name is kept in the node tag and padding of a readable RangeVar.
 */
typedef union NodeName
{
	char name[sizeof(NODE_NAME)];
	RangeVar table;
} NodeName;

StaticAssertDecl(sizeof(NODE_NAME) <= offsetof(RangeVar, catalogname),
				 "the node's name must not cover a field of RangeVar");

/* One statement on its way down the hook chain. */
typedef struct Descent
{
	const CopyStmt *pristine; /* to notice a hook that edits the statement */
	ScArrival arrive;
	void *arg;
	bool arrived;

	/* The tree that we expect to be copied.  Any other copy of it is inert. */
	const PlannedStmt *pstmt; /* NULL once TimescaleDB has copied it */
	const Shape *tripwire;
	Shape *stmt;

	/* Set in step 2 */
	const Shape *new_tripwire;
	CopyStmt saved; /* the contents of stmt */
	NodeName name;
} Descent;

/* A hook or a trigger may run another COPY, so descents can nest. */
static Descent *innermost = NULL;

typedef struct StackWalk
{
	bool entered_core; /* have we got past our own frames? */
	ScCodeOwner copier;
} StackWalk;

/*
 * The stack holds our own frames, then core's copying functions, and then
 * either standard_ProcessUtility() or a library.  Stopping at that library
 * keeps us from finding the frame of an enclosing statement, such as DO.
 */
static _Unwind_Reason_Code
visit_frame(struct _Unwind_Context *frame, void *arg)
{
	StackWalk *walk = arg;
	uintptr_t function = _Unwind_GetRegionStart(frame);
	ScCodeOwner owner = sc_code_owner(function);

	if (owner == SC_OWNER_CORE)
		walk->entered_core = true;
	if (function == (uintptr_t) standard_ProcessUtility ||
		(owner != SC_OWNER_CORE && walk->entered_core))
	{
		walk->copier = owner;
		return _URC_END_OF_STACK;
	}
	return _URC_NO_REASON;
}

/* Who called copyObject()?  A stack that cannot be read gives "other". */
static ScCodeOwner
find_copier(void)
{
	StackWalk walk = {.copier = SC_OWNER_OTHER};

	_Unwind_Backtrace(visit_frame, &walk);
	return walk.copier;
}

/* Step 2: the tripwire is being copied. */
static void
trip(Descent *descent, const Shape *new_tripwire)
{
	Shape *stmt = descent->stmt;
	const RangeVar *table;

	/* The statement that does nothing is not allowed in parallel mode. */
	if (descent->arrived || IsInParallelMode())
		return;
	if (descent->pstmt != NULL && descent->pstmt->utilityStmt != (Node *) stmt)
		return;
	if (!equal(stmt, descent->pristine) || find_copier() == SC_OWNER_OTHER)
		return;

	table = stmt->copy.relation;
	descent->new_tripwire = new_tripwire;
	descent->saved = stmt->copy;
	descent->name.table = table != NULL ? *table : (RangeVar){.relname = ""};
	strlcpy(descent->name.name, NODE_NAME, sizeof(descent->name.name));

	stmt->extensible.type = T_ExtensibleNode;
	stmt->extensible.extnodename = descent->name.name;
}

/*
 * SET SESSION CHARACTERISTICS AS TRANSACTION, with an empty list.  It is
 * allowed in a read-only transaction and on a standby, fires no event trigger,
 * and leaves the QueryCompletion alone.
 */
static const VariableSetStmt do_nothing = {
	.type = T_VariableSetStmt,
	.kind = VAR_SET_MULTI,
	.name = "SESSION CHARACTERISTICS",
};

/* Step 3: the statement is being copied, and "result" is to be the copy. */
static void
reach_statement(Descent *descent, Shape *result)
{
	ScCodeOwner copier = find_copier();
	const CopyStmt *remaining;

	Assert(!descent->arrived);
	descent->stmt->copy = descent->saved;

	if (copier == SC_OWNER_CORE || copier == SC_OWNER_CITUS)
	{
		descent->arrived = true;
		remaining = descent->arrive(copier, descent->arg);
	}
	else
		remaining = copyObjectImpl(descent->stmt);

	if (remaining != NULL)
		result->copy = *remaining;
	else
		result->set = do_nothing;

	if (copier == SC_OWNER_TIMESCALEDB)
	{
		descent->pstmt = NULL;
		descent->tripwire = descent->new_tripwire;
		descent->stmt = result;
	}
}

/* The nodeCopy method.  new_node already has its tag and name. */
static void
copy_node(ExtensibleNode *new_node, const ExtensibleNode *old_node)
{
	if (innermost == NULL)
		return;
	if (old_node == &innermost->tripwire->extensible)
		trip(innermost, (Shape *) new_node);
	else if (old_node == &innermost->stmt->extensible)
		reach_statement(innermost, (Shape *) new_node);
}

/* A tripwire has no contents to compare, print or read. */
static bool
equal_nodes(const ExtensibleNode *a, const ExtensibleNode *b)
{
	return true;
}

static void
print_node(StringInfo out, const ExtensibleNode *node)
{
}

static void
read_node(ExtensibleNode *node)
{
}

void
sc_beneath_init(void)
{
	static const ExtensibleNodeMethods methods = {
		.extnodename = NODE_NAME,
		.node_size = sizeof(Shape),
		.nodeCopy = copy_node,
		.nodeEqual = equal_nodes,
		.nodeOut = print_node,
		.nodeRead = read_node,
	};

	RegisterExtensibleNodeMethods(&methods);
}

void
sc_descend(const ScUtilityCall *call, const CopyStmt *stmt, ScArrival arrive,
		   void *arg)
{
	PlannedStmt *pstmt = palloc(sizeof(PlannedStmt));
	Shape *tripwire = palloc0(sizeof(Shape));
	Descent *outer = innermost;
	Descent descent = {
		.pristine = stmt,
		.arrive = arrive,
		.arg = arg,
		.pstmt = pstmt,
		.tripwire = tripwire,
		.stmt = palloc0(sizeof(Shape)),
	};

	tripwire->extensible.type = T_ExtensibleNode;
	tripwire->extensible.extnodename = NODE_NAME;
	descent.stmt->copy = *(CopyStmt *) copyObjectImpl(stmt);

	Assert(call->pstmt->rowMarks == NIL);
	*pstmt = *call->pstmt;
	pstmt->rowMarks = list_make1(tripwire);
	pstmt->utilityStmt = (Node *) descent.stmt;

	innermost = &descent;
	PG_TRY();
	{
		sc_call_next(call, pstmt, true);
	}
	PG_FINALLY();
	{
		innermost = outer;
	}
	PG_END_TRY();
}
