/*-------------------------------------------------------------------------
 *
 * queue_tuples.c
 *	  Copying tuples into a batch, so that a helper can print them.
 *
 * A helper has no pin on a buffer and cannot read the TOAST table.  So it gets
 * a copy of the page, followed by the values that are stored out of line. They
 * are fetched but not decompressed, since that is most of the work.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "export/queue.h"
#include "syntax/print_stored.h"

/* Whatever is in a batch starts on such a boundary, as a page does. */
#define ALIGNMENT ((size_t) 8)

void
sc_queue_reserve(ScQueue *queue, ScPrintBuffer *buffer, size_t room)
{
	ScPrintServer *server = &queue->server->print;

	if (buffer->data == NULL || buffer->room < room)
		server->resize(server, buffer, sc_max(room, 2 * buffer->room));
}

/*
 * Fetch the value of a TOAST pointer, and redirect the pointer's copy, which
 * is at this offset in "pages".  A value that is too large for a batch stays
 * where it is, and makes the helper leave that row to the backend.
 */
static void
prefetch_value(ScQueue *queue, ScPrintBuffer *pages, const char *pointer,
			   size_t offset)
{
	size_t size = sc_stored_fetched_size(pointer);
	size_t end = (pages->len + size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
	uint32_t distance = (uint32_t) (pages->len - offset);

	if (end > queue->config.batch_room)
		return;
	sc_queue_reserve(queue, pages, end);
	queue->server->fetch_into(queue->server, pointer,
							  pages->data + pages->len);
	pages->len = end;

	pages->data[offset + 1] = SC_TAG_PREFETCHED;
	memcpy(pages->data + offset + SC_TOAST_POINTER_BODY, &distance,
		   sizeof(distance));
}

/* Do that for each field of a tuple whose copy is at this offset. */
static void
prefetch_fields(ScQueue *queue, ScPrintBuffer *pages, const char *tuple,
				size_t offset)
{
	const ScPrintPlan *plan = queue->plan;

	sc_print_find_values(&queue->printer, tuple);
	for (int i = 0; i < plan->nfields; i++)
	{
		const ScPrintColumn *column = &plan->columns[plan->order[i]];
		const char *stored = queue->printer.values[plan->order[i]];

		if (column->len == -1 && stored != NULL && stored != column->missing &&
			sc_stored_is_external(stored))
			prefetch_value(queue, pages, stored,
						   offset + (size_t) (stored - tuple));
	}
}

size_t
sc_queue_copy_tuples(ScQueue *queue, const char *page, size_t size,
					 const uint32_t *offsets, size_t count)
{
	ScQueuedTuples *tuples = &queue->filling->tuples;
	size_t start = tuples->pages.len;
	size_t before = sc_queue_count_tuples(tuples);
	uint32_t *added;
	size_t done = 0;

	sc_assert(count > 0 && start % ALIGNMENT == 0 && size % ALIGNMENT == 0);
	sc_queue_reserve(queue, &tuples->pages, start + size);
	sc_queue_reserve(queue, &tuples->offsets,
					 (before + count) * sizeof(*added));
	memcpy(tuples->pages.data + start, page, size);
	tuples->pages.len += size;
	added = (uint32_t *) tuples->offsets.data + before;

	for (; done < count; done++)
	{
		const char *tuple = page + offsets[done];

		if (sc_unlikely(sc_stored_has_external(tuple)))
		{
			if (done > 0 && tuples->pages.len >= queue->page_budget)
				break;

			/* If fetching fails, the tuples before this one are salvaged. */
			tuples->offsets.len = (before + done) * sizeof(*added);
			prefetch_fields(queue, &tuples->pages, tuple,
							start + offsets[done]);
		}
		added[done] = (uint32_t) start + offsets[done];
	}
	tuples->offsets.len = (before + done) * sizeof(*added);
	return done;
}
