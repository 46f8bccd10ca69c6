/*-------------------------------------------------------------------------
 *
 * handover.c
 *	  Passing a statement on to built-in COPY.
 *
 * The format is given its built-in name, so the statement runs at built-in
 * speed and without our forgiving defaults, and the user is told so.  A
 * statement that asks for something core lacks must not run without it.  It
 * gets an error, though core's own comes first if core has one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/memutils.h"

#include "routed/rules.h"
#include "statement/handover.h"

/*
 * An option that nobody knows.  When a statement goes down the hook chain, we
 * cannot tell who will run it.  This makes whoever does so fail before reading
 * or writing anything, with a message that we can recognise in any language.
 */
#define GUARD_OPTION "simdcopy_only"

const char sc_reason_hook_beneath[] =
	"another extension's utility hook lies between simdcopy and core";
const char sc_reason_hook_took_over[] =
	"another extension's utility hook did not pass the statement on as it was";

bool
sc_names_compressed_file(const CopyStmt *stmt)
{
	return stmt->filename != NULL && !stmt->is_program &&
		   stmt->filename[sc_unpacked_name_length(stmt->filename)] != '\0';
}

const char *
sc_handover_loss(const ScCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	const ScOptions *options = copy->options;

	if (options->beyond_core != NULL)
		return options->beyond_core;

	if (!stmt->is_from && sc_names_compressed_file(stmt) &&
		options->file.compression == SC_COMPRESSION_AUTO)
		return "compression";

	return NULL;
}

CopyStmt *
sc_handover_statement(const ScCopy *copy, const CopyStmt *written)
{
	CopyStmt *stmt = copyObjectImpl(written);

	stmt->options = copyObjectImpl(copy->options->for_core);
	if (sc_handover_loss(copy) != NULL)
		stmt->options = lcons(makeDefElem(pstrdup(GUARD_OPTION), NULL, -1),
							  stmt->options);
	return stmt;
}

/* For use in ereport(). */
static int
hint_at_remedy(const char *reason)
{
	if (reason == sc_reason_hook_beneath)
		return errhint(SC_HOOK_REMEDY);
	if (reason == sc_reason_hook_took_over)
		return errhint("If that hook passes on a statement of its own, list "
					   "simdcopy first in shared_preload_libraries and "
					   "restart the server.");
	if (sc_load_is_left_for_speed(reason))
		return errhint("To read through simdcopy, add any of its own options, "
					   "such as COMPRESSION 'auto'.");
	return 0;
}

static void
refuse_if_lossy(const ScCopy *copy)
{
	const char *loss = sc_handover_loss(copy);

	if (loss == NULL)
		return;

	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg(
			"COPY option \"%s\" needs simdcopy, which cannot run this statement",
			loss),
		errdetail("The statement is left to built-in COPY because %s.",
				  copy->report.reason),
		errhint("Remove the cause, or do without the option."),
		hint_at_remedy(copy->report.reason));
}

/* Would we have read input that built-in COPY refuses or takes otherwise? */
static bool
loses_forgiveness(const ScCopy *copy)
{
	return copy->stmt->is_from && !copy->options->file.strict;
}

void
sc_handover_mention(const ScCopy *copy)
{
	static List *mentioned = NIL;
	const char *reason = copy->report.reason;
	MemoryContext old;

	/* Either an error is coming, or nothing that was asked for is lost. */
	if (copy->core_refuses || sc_handover_loss(copy) != NULL ||
		copy->options->accelerated || sc_export_is_left_for_speed(reason) ||
		list_member_ptr(mentioned, reason))
		return;

	old = MemoryContextSwitchTo(TopMemoryContext);
	mentioned = lappend(mentioned, unconstify(char *, reason));
	MemoryContextSwitchTo(old);

	ereport(
		NOTICE,
		errmsg("format \"%s\" runs as built-in \"%s\" for this statement",
			   copy->format->name, copy->format->core_name),
		errdetail(
			"That is because %s. Such a statement runs at built-in "
			"speed%s.",
			reason,
			!loses_forgiveness(copy) ? ""
			: copy->options->file.binary
				? ", and cannot read compressed input"
				: ", takes a byte-order mark for data, and cannot read compressed or UTF-16 input"),
		hint_at_remedy(reason));
}

void
sc_handover_begin(const ScCopy *copy)
{
	if (!copy->core_refuses)
		refuse_if_lossy(copy);
	sc_handover_mention(copy);
}

void
sc_handover_end(ScCopy *copy, const QueryCompletion *qc)
{
	/* Should someone have ignored the guard option, undo what they did. */
	refuse_if_lossy(copy);
	sc_handover_mention(copy);

	if (qc != NULL)
		copy->report.rows = qc->nprocessed;
}

bool
sc_handover_has_pattern(const ScCopy *copy)
{
	return loses_forgiveness(copy) && copy->stmt->filename != NULL &&
		   !copy->stmt->is_program &&
		   strpbrk(copy->stmt->filename, "*?[") != NULL;
}

/* What built-in COPY lacks that may have caused such an error, or NULL. */
static const char *
likely_shortcoming(const ScCopy *copy, int code)
{
	/* Compressed and UTF-16 input start with bytes that no encoding allows. */
	if (code == ERRCODE_CHARACTER_NOT_IN_REPERTOIRE &&
		loses_forgiveness(copy) && !copy->options->file.binary)
		return "read compressed or UTF-16 input";
	if (code == ERRCODE_UNDEFINED_FILE && sc_handover_has_pattern(copy))
		return "expand wildcards";
	return NULL;
}

void
sc_handover_rethrow(const ScCopy *copy)
{
	const char *reason = copy->report.reason;
	int code = geterrcode();
	const char *shortcoming = likely_shortcoming(copy, code);
	ErrorData *error;

	if (code != ERRCODE_SYNTAX_ERROR && shortcoming == NULL)
		PG_RE_THROW();

	error = CopyErrorData();
	FlushErrorState();

	if (shortcoming != NULL)
		error->hint = psprintf(
			"Built-in COPY cannot %s, and the statement was left to it because %s.%s",
			shortcoming, reason,
			sc_load_is_left_for_speed(reason)
				? " For such input, add COMPRESSION 'auto'."
				: "");
	else if (error->message != NULL &&
			 strstr(error->message, GUARD_OPTION) != NULL)
		refuse_if_lossy(copy);
	ReThrowError(error);
}
