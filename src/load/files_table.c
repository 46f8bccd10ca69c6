/*-------------------------------------------------------------------------
 *
 * files_table.c
 *	  The table that records which files have been loaded.
 *
 * It has a row for each target and file, which describes the latest load.  A
 * file is known by its path with all links resolved, and is taken to be the
 * same for as long as its size and modification time are.
 *
 * Loads into one target take turns under a lock that lasts for the
 * transaction.  Each then reads the table as it is now, whatever its own
 * snapshot, and so sees what the one before it has recorded.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "lib/qunique.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "io/compress/codec.h"
#include "io/source.h"
#include "load/files_table.h"
#include "load/log_table.h"
#include "util/text.h"

#define DEFINITION                                                               \
	"target pg_catalog.regclass, path pg_catalog.text COLLATE pg_catalog.\"C\"," \
	" size bigint, modified_at pg_catalog.timestamptz,"                          \
	" loaded_at pg_catalog.timestamptz, rows bigint, updated bigint,"            \
	" rejected bigint, skipped bigint, header pg_catalog.bytea,"                 \
	" PRIMARY KEY (target, path)"

/* The casts keep a table of the user's own making from giving other types. */
#define SELECT_FILES                                                          \
	"SELECT path::pg_catalog.text, size::bigint,"                             \
	" modified_at::pg_catalog.timestamptz FROM %s"                            \
	" WHERE target OPERATOR(pg_catalog.=) $1 AND path IS NOT NULL"            \
	" ORDER BY loaded_at"

#define SELECT_HEADER                                                         \
	"SELECT path::pg_catalog.text, header::pg_catalog.bytea FROM %s"          \
	" WHERE target OPERATOR(pg_catalog.=) $1 AND path IS NOT NULL"            \
	" AND header IS NOT NULL ORDER BY loaded_at DESC, path DESC LIMIT 1"

#define INSERT_FILES                                                            \
	"INSERT INTO %s (target, loaded_at, path, size, modified_at, rows,"         \
	" updated, rejected, skipped, header)"                                      \
	" SELECT $9, pg_catalog.statement_timestamp(), pg_catalog.unnest($1),"      \
	" pg_catalog.unnest($2), pg_catalog.unnest($3), pg_catalog.unnest($4),"     \
	" pg_catalog.unnest($5), pg_catalog.unnest($6), pg_catalog.unnest($7),"     \
	" pg_catalog.unnest($8)"                                                    \
	" ON CONFLICT (target, path) DO UPDATE SET loaded_at = excluded.loaded_at," \
	" size = excluded.size, modified_at = excluded.modified_at,"                \
	" rows = excluded.rows, updated = excluded.updated,"                        \
	" rejected = excluded.rejected, skipped = excluded.skipped,"                \
	" header = excluded.header"

/* The parameters of that statement.  All but the last are arrays. */
typedef enum Parameter
{
	PATH,
	SIZE,
	MODIFIED_AT,
	ROWS,
	UPDATED,
	REJECTED,
	SKIPPED,
	HEADER,
	TARGET,
	NPARAMETERS
} Parameter;

static const Oid element_types[TARGET] = {TEXTOID, INT8OID, TIMESTAMPTZOID,
										  INT8OID, INT8OID, INT8OID,
										  INT8OID, BYTEAOID};

#define FILES_PER_INSERT 1000

/* This tells our lock from the one under which a log table is created. */
#define LOCK_SUBID 2

/* One state of a file. */
typedef struct FileState
{
	const char *path;
	int64 size;
	TimestampTz modified_at;
	int age; /* of a recorded one; the latest has the lowest */
} FileState;

struct ScFilesTable
{
	const char *name;
	Oid target;
	FileState *chosen;
	int nchosen;
};

/* Write some of the chosen files, or with none, only show that we may. */
static void
insert_files(const ScFilesTable *files, const ScFileCounts *counts, int first,
			 int end)
{
	Oid types[NPARAMETERS] = {[TARGET] = REGCLASSOID};
	Datum values[NPARAMETERS] = {[TARGET] = ObjectIdGetDatum(files->target)};
	ArrayBuildState *arrays[TARGET];

	SPI_connect();
	for (int i = 0; i < TARGET; i++)
		arrays[i] = initArrayResult(element_types[i], CurrentMemoryContext,
									false);
	for (int file = first; file < end; file++)
	{
		const FileState *state = &files->chosen[file];
		const ScFileCounts *count = &counts[file];
		Datum row[TARGET] = {[PATH] = CStringGetTextDatum(state->path),
							 [SIZE] = Int64GetDatum(state->size),
							 [MODIFIED_AT] = TimestampTzGetDatum(
								 state->modified_at),
							 [ROWS] = UInt64GetDatum(count->rows),
							 [UPDATED] = UInt64GetDatum(count->updated),
							 [REJECTED] = UInt64GetDatum(count->rejected),
							 [SKIPPED] = UInt64GetDatum(count->skipped),
							 [HEADER] = PointerGetDatum(count->header)};
		bool nulls[TARGET] = {[ROWS] = !count->known,
							  [UPDATED] = !count->known,
							  [SKIPPED] = !count->known,
							  [HEADER] = count->header == NULL};

		for (int i = 0; i < TARGET; i++)
			accumArrayResult(arrays[i], row[i], nulls[i], element_types[i],
							 CurrentMemoryContext);
	}
	for (int i = 0; i < TARGET; i++)
	{
		types[i] = get_array_type(element_types[i]);
		values[i] = makeArrayResult(arrays[i], CurrentMemoryContext);
	}

	sc_run_command(&(ScCommand){.sql = psprintf(INSERT_FILES, files->name),
								.nargs = NPARAMETERS,
								.types = types,
								.values = values});

	/* A file that went unrecorded would be loaded again tomorrow. */
	if (SPI_processed != (uint64) (end - first))
		ereport(ERROR, errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
				errmsg("table %s did not record every file", files->name),
				errhint("Check the table's triggers."));
	SPI_finish();
}

ScFilesTable *
sc_files_open(const char *name, Oid target)
{
	ScFilesTable *files = palloc0(sizeof(ScFilesTable));
	Oid relid = sc_log_table("files_table", name, target, DEFINITION);

	files->name = sc_qualified_name(relid);
	files->target = target;

	/* This shows now, not after an hour, that the files can be recorded. */
	insert_files(files, NULL, 0, 0);
	LockDatabaseObject(RelationRelationId,
					   hash_combine(murmurhash32(relid), murmurhash32(target)),
					   LOCK_SUBID, ExclusiveLock);
	return files;
}

/* This finds a.csv and a.csv.gz equal, as old files are often compressed. */
static int
by_unpacked_path(const void *a, const void *b)
{
	return sc_compare_unpacked_names(((const FileState *) a)->path,
									 ((const FileState *) b)->path);
}

static int
by_unpacked_path_and_age(const void *a, const void *b)
{
	int order = by_unpacked_path(a, b);

	return order != 0
			   ? order
			   : ((const FileState *) a)->age - ((const FileState *) b)->age;
}

static Datum
column_of(uint64 row, int column)
{
	bool isnull;

	return SPI_getbinval(SPI_tuptable->vals[row], SPI_tuptable->tupdesc,
						 column, &isnull);
}

/* Run a query for the target's rows, as they are now. */
static void
select_rows(const ScFilesTable *files, const char *sql)
{
	Datum target = ObjectIdGetDatum(files->target);

	sc_run_command(&(ScCommand){.sql = sql,
								.nargs = 1,
								.types = &(Oid){REGCLASSOID},
								.values = &target,
								.reads_latest = true});
}

/* The latest state of each recorded file, sorted, in SPI's memory. */
static FileState *
read_records(const ScFilesTable *files, size_t *count)
{
	FileState *records;

	select_rows(files, psprintf(SELECT_FILES, files->name));
	records = palloc_extended(SPI_processed * sizeof(FileState),
							  MCXT_ALLOC_HUGE);
	for (uint64 i = 0; i < SPI_processed; i++)
		records[i] = (FileState){TextDatumGetCString(column_of(i, 1)),
								 DatumGetInt64(column_of(i, 2)),
								 DatumGetTimestampTz(column_of(i, 3)),
								 (int) (SPI_processed - i)};
	qsort(records, SPI_processed, sizeof(FileState), by_unpacked_path_and_age);
	*count = qunique(records, SPI_processed, sizeof(FileState),
					 by_unpacked_path);
	return records;
}

/* Look at a file, and have it stay as it is until it has been read. */
static FileState
examine(ScSourceSpec *source)
{
	char path[PATH_MAX];
	struct stat status = {0};

	if (sc_source_file_name(source) != NULL &&
		(realpath(source->name, path) == NULL || stat(path, &status) != 0))
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not open file \"%s\" for reading: %m",
					   sc_valid_text(source->name)));
	if (!S_ISREG(status.st_mode))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("COPY files_table requires regular files on the server"),
			errhint(
				"Name a file or a pattern. For STDIN, a program or a pipe, leave the option out."));

	sc_source_take_status(source, &status);
	source->must_not_change = true;
	return (FileState){.path = sc_valid_text(path),
					   .size = status.st_size,
					   .modified_at = time_t_to_timestamptz(status.st_mtime) +
									  status.st_mtim.tv_nsec / 1000};
}

/* Compressing a file changes its size and name, but not its time. */
static bool
is_unchanged(const FileState *now, const FileState *recorded)
{
	if (strcmp(now->path, recorded->path) == 0)
		return now->size == recorded->size &&
			   now->modified_at == recorded->modified_at;
	return now->modified_at / USECS_PER_SEC ==
		   recorded->modified_at / USECS_PER_SEC;
}

static void
refuse_changed_file(const ScFilesTable *files, const FileState *now,
					const FileState *recorded)
{
	char *then = pstrdup(timestamptz_to_str(recorded->modified_at));

	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("file \"%s\" has changed since it was loaded", now->path),
		errdetail(
			"It had %lld bytes and was modified at %s. Now it has %lld bytes and was modified at %s.",
			(long long) recorded->size, then, (long long) now->size,
			timestamptz_to_str(now->modified_at)),
		errhint(
			"Add on_conflict update or on_conflict nothing to load it again. Or remove its rows from the table, and its row from %s.",
			files->name));
}

List *
sc_files_choose(ScFilesTable *files, List *sources, bool reloads)
{
	MemoryContext caller = CurrentMemoryContext;
	List *chosen = NIL;
	FileState *records;
	size_t nrecords;

	files->chosen = palloc(list_length(sources) * sizeof(FileState));
	SPI_connect();
	records = read_records(files, &nrecords);

	MemoryContextSwitchTo(caller);
	for (int i = 0; i < list_length(sources); i++)
	{
		FileState now = examine(list_nth(sources, i));
		const FileState *recorded = bsearch(&now, records, nrecords,
											sizeof(FileState),
											by_unpacked_path);

		CHECK_FOR_INTERRUPTS();
		if (recorded != NULL && is_unchanged(&now, recorded))
			continue;
		if (recorded != NULL && !reloads)
			refuse_changed_file(files, &now, recorded);
		files->chosen[files->nchosen++] = now;
		chosen = lappend(chosen, list_nth(sources, i));
	}
	SPI_finish();
	return chosen;
}

const bytea *
sc_files_last_header(const ScFilesTable *files, const char **path)
{
	MemoryContext caller = CurrentMemoryContext;
	const bytea *header = NULL;

	SPI_connect();
	select_rows(files, psprintf(SELECT_HEADER, files->name));
	MemoryContextSwitchTo(caller);
	if (SPI_processed > 0)
	{
		*path = TextDatumGetCString(column_of(0, 1));
		header = DatumGetByteaPCopy(column_of(0, 2));
	}
	SPI_finish();
	return header;
}

void
sc_files_record(ScFilesTable *files, const ScFileCounts *counts)
{
	for (int i = 0; i < files->nchosen; i += FILES_PER_INSERT)
		insert_files(files, counts, i,
					 Min(i + FILES_PER_INSERT, files->nchosen));
}
