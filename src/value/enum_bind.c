/*-------------------------------------------------------------------------
 *
 * enum_bind.c
 *	  Copying an enum's labels from the catalog, and noticing when they change.
 *
 * A label that is added during the COPY needs no care: it is not in the copy,
 * so it is declined, and the server finds it.  A label that is renamed, by a
 * trigger or by another session, would go on being read and written under its
 * old name.  So the copy is compared with the catalog whenever the server has
 * processed a change to any enum.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <limits.h>

#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "utils/catcache.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "compat/syscache.h"
#include "value/enum.h"
#include "value/enum_bind.h"

typedef struct ScEnumCopy
{
	struct ScEnumCopy *next;
	Oid oid;
	ScEnumType tables;
	const char *alphabet;

	/* The value of catalog_changes when "stale" was last worked out. */
	uint64 checked_at;
	bool stale;

	int nlabels;
	ScEnumLabel labels[FLEXIBLE_ARRAY_MEMBER];
} ScEnumCopy;

static uint64 catalog_changes = 0;

static void
count_change(Datum arg, ScSysCacheId cache, uint32 hash)
{
	catalog_changes++;
}

/* A callback cannot be removed, so one serves the whole session. */
static void
watch_catalog(void)
{
	static bool watching = false;

	if (!watching)
		CacheRegisterSyscacheCallback(ENUMOID, count_change, (Datum) 0);
	watching = true;
}

/*
 * List the bytes that occur in the labels.  An alphabet promises that no text
 * is empty or an end-of-data marker, so there is none if a label might be.
 */
static const char *
find_alphabet(const ScEnumCopy *copy)
{
	char *alphabet = palloc0(UCHAR_MAX + 1);
	bool seen[UCHAR_MAX + 1] = {0};
	size_t len = 0;

	for (int i = 0; i < copy->nlabels; i++)
	{
		if (copy->labels[i].len == 0 || copy->labels[i].text[0] == '\\')
			return NULL;
		for (const char *c = copy->labels[i].text; *c != '\0'; c++)
		{
			if (!seen[(unsigned char) *c])
				alphabet[len++] = *c;
			seen[(unsigned char) *c] = true;
		}
	}
	return alphabet;
}

static ScEnumCopy *
copy_labels(Oid enum_oid)
{
	/* This is read first, since the search may process further changes. */
	uint64 changes = catalog_changes;
	CatCList *list = SearchSysCacheList1(ENUMTYPOIDNAME,
										 ObjectIdGetDatum(enum_oid));
	ScEnumCopy *copy = palloc0(offsetof(ScEnumCopy, labels) +
							   list->n_members * sizeof(ScEnumLabel));
	ScEnumType *tables = &copy->tables;

	copy->oid = enum_oid;
	copy->checked_at = changes;
	tables->bits = sc_enum_table_bits(list->n_members);
	tables->by_text = palloc0(sizeof(ScEnumLabel *) << tables->bits);
	tables->by_oid = palloc0(sizeof(ScEnumLabel *) << tables->bits);

	for (int i = 0; i < list->n_members; i++)
	{
		Form_pg_enum row = (Form_pg_enum) GETSTRUCT(&list->members[i]->tuple);
		size_t len = strlen(NameStr(row->enumlabel));
		ScEnumLabel *label = &copy->labels[copy->nlabels];

		/* Only a server built with longer names can have such a label. */
		if (len >= SC_ENUM_LABEL_SIZE)
			continue;
		memcpy(label->text, NameStr(row->enumlabel), len);
		label->len = len;
		label->oid = row->oid;
		copy->nlabels++;

		/*
		 * A label that this transaction has added may have to be refused,
		 * since a rollback would leave it in indexes.  enum_in() decides.
		 */
		sc_enum_add(tables, label, !EnumUncommitted(row->oid));
	}
	ReleaseSysCacheList(list);
	copy->alphabet = find_alphabet(copy);
	return copy;
}

bool
sc_enum_prepare(ScValueType *type, Oid basetype, ScValueSettings *settings)
{
	ScEnumCopy *copy = settings->enums;

	if (!type_is_enum(basetype))
		return false;
	while (copy != NULL && copy->oid != basetype)
		copy = copy->next;
	if (copy == NULL)
	{
		/* The copy must last as long as the settings that point to it. */
		MemoryContext old = MemoryContextSwitchTo(
			GetMemoryChunkContext(settings));

		watch_catalog();
		copy = copy_labels(basetype);
		copy->next = settings->enums;
		settings->enums = copy;
		MemoryContextSwitchTo(old);
	}
	type->state = &copy->tables;
	type->slack = SC_ENUM_LABEL_SIZE;
	type->alphabet = copy->alphabet;
	return true;
}

static bool
label_is_current(const ScEnumLabel *label)
{
	HeapTuple tuple = SearchSysCache1(ENUMOID, ObjectIdGetDatum(label->oid));
	bool same;

	if (!HeapTupleIsValid(tuple))
		return false;
	same = strcmp(NameStr(((Form_pg_enum) GETSTRUCT(tuple))->enumlabel),
				  label->text) == 0;
	ReleaseSysCache(tuple);
	return same;
}

bool
sc_enum_labels_stale(const ScValueSettings *settings)
{
	for (ScEnumCopy *copy = settings->enums; copy != NULL; copy = copy->next)
	{
		while (copy->checked_at != catalog_changes)
		{
			copy->checked_at = catalog_changes;
			copy->stale = false;
			for (int i = 0; i < copy->nlabels && !copy->stale; i++)
				copy->stale = !label_is_current(&copy->labels[i]);
		}
		if (copy->stale)
			return true;
	}
	return false;
}
