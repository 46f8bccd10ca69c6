/*-------------------------------------------------------------------------
 *
 * autoload.c
 *	  Getting the library loaded into every connection to a database.
 *
 * Nothing in a COPY can load a library before its format is rejected, so the
 * library must be there beforehand.
 *
 * Where there are login triggers, one of them loads it.  Elsewhere the only
 * way is the database's session_preload_libraries.  That entry would outlive
 * the extension, and lock everybody out once the library is uninstalled, so
 * an object access hook removes it.  On those servers the event trigger fires
 * before a DROP instead, which puts the hook in place even in a connection
 * that overrode the setting.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_extension.h"
#include "commands/dbcommands.h"
#include "commands/event_trigger.h"
#include "commands/extension.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "compat/compat.h"
#include "statement/handover.h"
#include "statement/hooks/autoload.h"
#include "statement/hooks/dispatch.h"

#define LIBRARY "simdcopy"
#define TRIGGER "simdcopy_autoload"
#define SETTING "session_preload_libraries"

static const char *const trigger_event =
	SC_HAVE_LOGIN_TRIGGERS
		? "login"
		: "ddl_command_start WHEN TAG IN ('DROP EXTENSION', 'DROP OWNED', 'DROP SCHEMA')";

/*
 * The database's own list, if it has one, and the list that it would inherit.
 * The value in this connection will not do if it is a role's or the client's.
 */
static const char *const lists_query =
	"WITH stored AS ("
	"  SELECT setdatabase, substr(item, strpos(item, '=') + 1) AS list"
	"  FROM pg_db_role_setting, unnest(setconfig) item"
	"  WHERE setrole = 0 AND split_part(item, '=', 1) = '" SETTING "') "
	"SELECT"
	"  (SELECT list FROM stored JOIN pg_database d ON d.oid = setdatabase"
	"   WHERE datname = current_database()),"
	"  coalesce("
	"    (SELECT list FROM stored WHERE setdatabase = 0),"
	"    (SELECT setting FROM pg_settings"
	"     WHERE name = '" SETTING "' AND source = 'command line'),"
	"    (SELECT setting FROM pg_file_settings"
	"     WHERE lower(name) = '" SETTING "' ORDER BY seqno DESC LIMIT 1))";

/* What enter_catalog_work() changed. */
typedef struct SavedContext
{
	Oid user;
	int security;
	int guc_level;
} SavedContext;

static object_access_hook_type next_object_access_hook;
static bool notices_pending;

extern PGDLLEXPORT Datum simdcopy_autoload(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(simdcopy_autoload);

/*
 * Connect to SPI as the given user, with a search path that is safe for one.
 */
static SavedContext
enter_catalog_work(Oid user)
{
	SavedContext saved;

	GetUserIdAndSecContext(&saved.user, &saved.security);
	SetUserIdAndSecContext(user,
						   saved.security | SECURITY_LOCAL_USERID_CHANGE);
	saved.guc_level = NewGUCNestLevel();
	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET,
					  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	if (SPI_connect() != SPI_OK_CONNECT)
		elog(ERROR, "SPI_connect failed");
	return saved;
}

static void
leave_catalog_work(SavedContext saved)
{
	SPI_finish();
	AtEOXact_GUC(true, saved.guc_level);
	SetUserIdAndSecContext(saved.user, saved.security);
}

static void
execute(const char *sql)
{
	int result = SPI_execute(sql, false, 0);

	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", sql,
			 SPI_result_code_string(result));
}

static void
drop_trigger(void)
{
	if (OidIsValid(get_event_trigger_oid(TRIGGER, true)))
		execute("ALTER EXTENSION " LIBRARY " DROP EVENT TRIGGER " TRIGGER ";"
				"DROP EVENT TRIGGER " TRIGGER);
}

static void
create_trigger(Oid schema)
{
	execute(psprintf("CREATE EVENT TRIGGER " TRIGGER " ON %s "
					 "EXECUTE FUNCTION %s.simdcopy_load();"
					 "ALTER EVENT TRIGGER " TRIGGER " ENABLE ALWAYS",
					 trigger_event,
					 quote_identifier(get_namespace_name(schema))));
	if (!creating_extension)
		execute("ALTER EXTENSION " LIBRARY " ADD EVENT TRIGGER " TRIGGER);
}

static bool
is_our_library(const char *path)
{
	const char *slash = last_dir_separator(path);
	const char *name = slash ? slash + 1 : path;

	return strcmp(name, LIBRARY) == 0 || strcmp(name, LIBRARY DLSUFFIX) == 0;
}

static A_Const *
string_constant(char *string)
{
	A_Const *constant = makeNode(A_Const);

	constant->val.sval = *makeString(string);
	constant->location = -1;
	return constant;
}

/*
 * The other libraries in a value of the setting, as arguments for SET.  If
 * ours is there too and found_ours is given, that is set.
 */
static List *
other_libraries(const char *value, bool *found_ours)
{
	List *paths;
	List *others = NIL;
	ListCell *cell;

	if (!SplitDirectoriesString(pstrdup(value ? value : ""), ',', &paths))
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("invalid list syntax in parameter \"%s\"", SETTING));
	foreach (cell, paths)
	{
		char *path = lfirst(cell);

		if (!is_our_library(path))
			others = lappend(others, string_constant(path));
		else if (found_ours)
			*found_ours = true;
	}
	return others;
}

/* Set the database's own list; with NIL, make it inherit again. */
static void
store_libraries(List *libraries)
{
	AlterDatabaseSetStmt *stmt = makeNode(AlterDatabaseSetStmt);

	stmt->dbname = get_database_name(MyDatabaseId);
	stmt->setstmt = makeNode(VariableSetStmt);
	stmt->setstmt->kind = libraries ? VAR_SET_VALUE : VAR_RESET;
	stmt->setstmt->name = SETTING;
	stmt->setstmt->args = libraries;
	AlterDatabaseSet(stmt);
	CommandCounterIncrement();
}

/* Put the library in the database's setting, or take it out. */
static void
set_preloaded(bool wanted)
{
	char *own;
	List *inherited;
	List *others;
	bool listed = false;

	execute(lists_query);
	own = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	inherited = other_libraries(SPI_getvalue(SPI_tuptable->vals[0],
											 SPI_tuptable->tupdesc, 2),
								NULL);
	others = own ? other_libraries(own, &listed) : inherited;

	/* Loaded first, our utility hook is inside those of the others. */
	if (wanted)
		store_libraries(lcons(string_constant(LIBRARY), others));
	else if (listed)
		store_libraries(equal(others, inherited) ? NIL : others);
}

/*
 * simdcopy_autoload(enable boolean)
 *
 * Whatever is in place is replaced by what suits this server, so that after
 * pg_upgrade a call moves a database from the setting to the login trigger.
 */
Datum
simdcopy_autoload(PG_FUNCTION_ARGS)
{
	bool enable = PG_GETARG_BOOL(0);
	SavedContext saved;

	if (!superuser())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("must be superuser to change how simdcopy is loaded"));
	PreventCommandIfReadOnly("simdcopy_autoload()");

	saved = enter_catalog_work(GetUserId());
	drop_trigger();
	if (enable)
		create_trigger(get_func_namespace(fcinfo->flinfo->fn_oid));
	set_preloaded(enable && !SC_HAVE_LOGIN_TRIGGERS);
	leave_catalog_work(saved);

	notices_pending = true;
	PG_RETURN_VOID();
}

static void
explain_rescue(const char *database)
{
	ereport(NOTICE,
			errmsg("added simdcopy to %s of database \"%s\"", SETTING,
				   database),
			errdetail("The database will refuse connections if the library is "
					  "uninstalled before the extension is dropped."),
			errhint("If that happens, connect to another database, or with "
					"PGOPTIONS='-c %s=', and run: ALTER DATABASE %s RESET %s;",
					SETTING, quote_identifier(database), SETTING));
}

static void
send_notices(void)
{
	if (!SC_HAVE_LOGIN_TRIGGERS)
		explain_rescue(get_database_name(MyDatabaseId));
	if (sc_dispatch_is_blocked())
		ereport(NOTICE,
				errmsg("simd_text and simd_csv will run as built-in COPY"),
				errdetail("Statements are left to built-in COPY because %s.",
						  sc_reason_hook_beneath),
				errhint(SC_HOOK_REMEDY));
}

/*
 * Notices wait for the commit, because an extension's script runs with
 * client_min_messages raised above them.
 */
static void
at_transaction_end(XactEvent event, void *arg)
{
	bool pending = notices_pending;

	notices_pending = false;
	if (pending && event == XACT_EVENT_PRE_COMMIT &&
		OidIsValid(get_event_trigger_oid(TRIGGER, true)))
		send_notices();
}

static void
at_object_access(ObjectAccessType access, Oid class_id, Oid object_id,
				 int sub_id, void *arg)
{
	if (next_object_access_hook)
		next_object_access_hook(access, class_id, object_id, sub_id, arg);

	if (access == OAT_DROP && class_id == ExtensionRelationId &&
		object_id == get_extension_oid(LIBRARY, true))
	{
		/*
		 * The owner of its schema can drop the extension, but not the entry.
		 */
		SavedContext saved = enter_catalog_work(BOOTSTRAP_SUPERUSERID);

		set_preloaded(false);
		leave_catalog_work(saved);
	}
}

void
sc_autoload_init(void)
{
	next_object_access_hook = object_access_hook;
	object_access_hook = at_object_access;
	RegisterXactCallback(at_transaction_end, NULL);
}
