/*-------------------------------------------------------------------------
 *
 * scan.c
 *	  The rows of COPY table TO.
 *
 * A heap scan decides for a whole page at once which tuples are visible, and
 * takes its predicate locks then.  So when it has returned the first of them
 * we take the others from its list, and move it on to the last.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/attmap.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/tupconvert.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "export/scan.h"
#include "syntax/print_stored.h"

List *
sc_scan_find_tables(Relation rel)
{
	List *leaves = NIL;
	List *family;

	if (rel->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		return list_make1_oid(RelationGetRelid(rel));

	family = find_all_inheritors(RelationGetRelid(rel), AccessShareLock, NULL);
	for (int i = 0; i < list_length(family); i++)
	{
		Oid member = list_nth_oid(family, i);
		char kind = get_rel_relkind(member);

		if (kind == RELKIND_FOREIGN_TABLE)
			ereport(
				ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot copy from foreign table \"%s\"",
					   get_rel_name(member)),
				errdetail(
					"Partition \"%s\" is a foreign table in partitioned table \"%s\".",
					get_rel_name(member), RelationGetRelationName(rel)),
				errhint("Try the COPY (SELECT ...) TO variant."));
		if (kind != RELKIND_PARTITIONED_TABLE)
			leaves = lappend_oid(leaves, member);
	}
	return leaves;
}

/* Is this a heap scan that keeps a list of the visible tuples of its page? */
static bool
scans_by_page(TableScanDesc scan)
{
	return scan->rs_rd->rd_tableam == GetHeapamTableAmRoutine() &&
		   (scan->rs_flags & SO_ALLOW_PAGEMODE) != 0;
}

/*
 * How many of these tuples go up to the first with a value out of line?  A
 * page of such tuples could fill any number of files.
 */
static size_t
count_up_to_external(const char *base, const uint32 *offsets, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		if (sc_stored_has_external(base + offsets[i]))
			return i + 1;
	}
	return count;
}

/* Write the scan's current tuple and the visible ones after it on its page. */
static void
put_rest_of_page(ScWriter *writer, HeapScanDesc scan)
{
	Page page = BufferGetPage(scan->rs_cbuf);
	const OffsetNumber *visible = scan->rs_vistuples + scan->rs_cindex;
	size_t count = (size_t) (scan->rs_ntuples - scan->rs_cindex);
	uint32 offsets[MaxHeapTuplesPerPage];

	/*
	 * Our pin keeps tuples where they are.  Others may be added meanwhile, but
	 * that only lowers pd_upper.
	 */
	uint32 start = ((volatile PageHeaderData *) page)->pd_upper;

	Assert(count >= 1 && count <= MaxHeapTuplesPerPage);
	for (size_t i = 0; i < count; i++)
		offsets[i] = ItemIdGetOffset(PageGetItemId(page, visible[i])) - start;
	if (writer->spec->file_size > 0)
		count = count_up_to_external((const char *) page + start, offsets,
									 count);

	/* The scan has counted only the one tuple that it returned. */
	scan->rs_cindex += count - 1;
	if (pgstat_should_count_relation(scan->rs_base.rs_rd))
		sc_count_tuples_returned(scan->rs_base.rs_rd, (int64) count - 1);

	sc_writer_put_tuples(writer, (const char *) page + start, BLCKSZ - start,
						 offsets, count);
}

/* Unless "map" is NULL, each row is first made one of its "outdesc". */
static void
scan_table(ScWriter *writer, Relation table, const TupleConversionMap *map)
{
	TableScanDesc scan = sc_table_beginscan(table, GetActiveSnapshot());
	TupleTableSlot *slot = table_slot_create(table, NULL);
	TupleTableSlot *mapped = map != NULL
								 ? MakeSingleTupleTableSlot(map->outdesc,
															&TTSOpsVirtual)
								 : NULL;
	bool by_page = scans_by_page(scan);

	sc_toast_reader_begin(&writer->toast, table);
	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		CHECK_FOR_INTERRUPTS();
		if (by_page && sc_writer_takes_tuples(writer))
			put_rest_of_page(writer, (HeapScanDesc) scan);
		else if (map != NULL)
			sc_writer_put_slot(writer, execute_attr_map_slot(map->attrMap,
															 slot, mapped));
		else
			sc_writer_put_slot(writer, slot);
	}

	sc_toast_reader_end(&writer->toast);
	if (mapped != NULL)
		ExecDropSingleTupleTableSlot(mapped);
	ExecDropSingleTupleTableSlot(slot);
	table_endscan(scan);
}

/* A partition has its parent's columns, but perhaps in other places. */
static void
plan_partition(ScWriter *writer, Relation parent, Relation partition)
{
	AttrMap *map = sc_attrmap_by_name(RelationGetDescr(partition),
									  RelationGetDescr(parent));
	List *attnums = NIL;

	for (int i = 0; i < list_length(writer->spec->attnums); i++)
		attnums = lappend_int(
			attnums, map->attnums[list_nth_int(writer->spec->attnums, i) - 1]);
	sc_writer_expect_rows(writer, RelationGetDescr(partition), attnums);
	free_attrmap(map);
}

/* A printer can be told where the columns are, but a routine cannot. */
static void
scan_partition(ScWriter *writer, Relation parent, Oid relid)
{
	Relation partition = table_open(relid, NoLock);
	TupleConversionMap *map = NULL;

	if (writer->spec->syntax != NULL)
		plan_partition(writer, parent, partition);
	else
		map = convert_tuples_by_name(RelationGetDescr(partition),
									 RelationGetDescr(parent));

	scan_table(writer, partition, map);
	if (map != NULL)
		free_conversion_map(map);
	table_close(partition, NoLock);
}

void
sc_scan_tables(ScWriter *writer, Relation rel, List *tables)
{
	for (int i = 0; i < list_length(tables); i++)
	{
		Oid relid = list_nth_oid(tables, i);

		CHECK_FOR_INTERRUPTS();
		if (relid == RelationGetRelid(rel))
			scan_table(writer, rel, NULL);
		else
			scan_partition(writer, rel, relid);
	}
}
