/*-------------------------------------------------------------------------
 *
 * position.c
 *	  The positions of records that need not be a line each.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "read/internal.h"

#define FIRST_ROOM 16

/* A line on which several records start. */
typedef struct ScSharedLine
{
	ScPosition first;
	ScPosition last;
	uint64 lineno;
} ScSharedLine;

/* One more record starts on the line of the latest one. */
static void
share_line(ScLineMap *map, MemoryContext context)
{
	if (map->count > 0 && map->shared[map->count - 1].last == map->position)
	{
		map->shared[map->count - 1].last++;
		return;
	}

	if (map->count == map->room)
	{
		size_t room = Max(2 * map->room, FIRST_ROOM);
		size_t size = room * sizeof(ScSharedLine);

		map->shared = map->shared == NULL ? MemoryContextAlloc(context, size)
										  : repalloc_huge(map->shared, size);
		map->room = room;
	}
	map->shared[map->count++] = (ScSharedLine){map->position,
											   map->position + 1, map->lineno};
}

bool
sc_place_record(ScReader *reader)
{
	ScLineMap *map = &reader->lines;
	ScLineRef line = sc_cursor_line(&reader->source.cursor);
	ScRecordView record = sc_line_record(&line);
	int source = reader->source.number;

	if (record.start == record.end)
	{
		reader->stats.rows--;
		return false;
	}

	if (sc_position_source(map->position) != source)
	{
		map->position = (ScPosition) source << SC_LINE_BITS;
		map->lineno = 0;
	}

	Assert(line.first_lineno >= map->lineno);
	if (line.first_lineno == map->lineno)
		share_line(map, reader->context);
	map->position += Max(line.first_lineno - map->lineno, 1);
	map->lineno = line.first_lineno;

	reader->row.origin.position = map->position;
	reader->errors.place.lineno = map->lineno;
	return true;
}

uint64
sc_reader_line_at(const ScReader *reader, ScPosition position)
{
	const ScLineMap *map = &reader->lines;
	const ScSharedLine *shared;
	size_t low = 0;
	size_t high = map->count;

	/* Count the shared lines that start at or before the position. */
	while (low < high)
	{
		size_t middle = low + (high - low) / 2;

		if (map->shared[middle].first <= position)
			low = middle + 1;
		else
			high = middle;
	}

	shared = low > 0 ? &map->shared[low - 1] : NULL;
	if (shared == NULL ||
		sc_position_source(shared->first) != sc_position_source(position))
		return position & (((uint64) 1 << SC_LINE_BITS) - 1);
	return shared->lineno + (Max(position, shared->last) - shared->last);
}
