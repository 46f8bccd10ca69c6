/*-------------------------------------------------------------------------
 *
 * pipeline.c
 *	  Batches on their way from the stream to the backend, on one thread or
 *	  several.
 *
 * A batch passes three stages:
 *
 *	fill	read, decompress, validate, split	any thread, one at a time
 *	build	parse values into tuples			any thread, many at a time
 *	use		insert								the backend, in file order
 *
 * Filling is serial, so it always knows whether it is inside quotes, and no
 * guess about a chunk's edge ever has to be undone.
 *
 * Without helpers there is one slot, nothing is read ahead, and the backend
 * builds tuples a small window at a time, while they stay in its cache.
 *
 *-------------------------------------------------------------------------
 */
#include "read/pipeline.h"

#include <stdlib.h>

#define RING_CHUNKS 8

/*
 * The buffers of the last pipeline are kept for the next, up to this size.
 * If they were freed, the C library would return them to the system, and to
 * fault them in again would double the time of a load of a thousand rows.
 * Only the backend starts and frees pipelines, so this needs no lock.
 */
#define LARGEST_SPARE ((size_t) 2 * 1024 * 1024)

static ScBatch spare_batch;
static ScBuffer spare_sample;

static ScSlot *
slot_of(const ScPipeline *pipeline, uint64_t number)
{
	return &pipeline->slots[number % (uint64_t) pipeline->nslots];
}

static bool
build_a_batch(ScPipeline *pipeline)
{
	for (uint64_t n = pipeline->released; n < pipeline->filled; n++)
	{
		ScSlot *slot = slot_of(pipeline, n);

		if (slot->stage != SC_STAGE_SPLIT)
			continue;

		slot->stage = SC_STAGE_BUILDING;
		sc_pool_unlock(&pipeline->pool);
		pipeline->layout->build(pipeline->layout, &slot->batch,
								SC_BUILD_BUDGET);
		sc_pool_lock(&pipeline->pool);
		slot->stage = SC_STAGE_READY;
		return true;
	}
	return false;
}

static bool
fill_a_batch(ScPipeline *pipeline)
{
	ScSlot *slot = slot_of(pipeline, pipeline->filled);
	ScProgress progress;

	if (pipeline->filling || pipeline->starved || pipeline->ended ||
		pipeline->oversized > 0 ||
		pipeline->filled - pipeline->released == (uint64_t) pipeline->nslots)
		return false;

	pipeline->filling = true;
	sc_pool_unlock(&pipeline->pool);
	progress = sc_chunker_fill(&pipeline->chunker, &slot->batch);
	sc_pool_lock(&pipeline->pool);
	pipeline->filling = false;

	pipeline->starved = progress == SC_PROGRESS_STARVED;
	if (progress == SC_PROGRESS_DONE)
	{
		slot->stage = pipeline->nslots > 1 ? SC_STAGE_SPLIT : SC_STAGE_READY;
		pipeline->ended = slot->batch.status != SC_BATCH_MORE;
		pipeline->oversized += sc_batch_is_oversized(&slot->batch);
		pipeline->filled++;
	}
	return true;
}

/* Building first lets a thread go on with the batch that it has in cache. */
static bool
work(void *arg, int member)
{
	return build_a_batch(arg) || fill_a_batch(arg);
}

static void
take_spares(ScPipeline *pipeline)
{
	sc_batch_move_memory(&pipeline->only_slot.batch, &spare_batch);
	sc_buffer_move(&pipeline->chunker.sample, &spare_sample);
}

static void
leave_spares(ScPipeline *pipeline)
{
	ScBatch *batch = &pipeline->only_slot.batch;
	ScBuffer *sample = &pipeline->chunker.sample;

	if (sc_batch_memory(batch) + sample->size > LARGEST_SPARE)
		return;

	/* A pipeline that ran within this one's time may have left its own. */
	sc_batch_free(&spare_batch);
	sc_buffer_free(&spare_sample);
	sc_batch_move_memory(&spare_batch, batch);
	sc_buffer_move(&spare_sample, sample);
}

void
sc_pipeline_init(ScPipeline *pipeline)
{
	pipeline->slots = &pipeline->only_slot;
	pipeline->nslots = 1;
	take_spares(pipeline);
	sc_pool_init(&pipeline->pool, work, pipeline);
}

void
sc_pipeline_spread(ScPipeline *pipeline, int threads)
{
	ScChunker *chunker = &pipeline->chunker;
	int nslots = threads * SC_BATCHES_PER_THREAD;
	ScSlot *slots = calloc((size_t) nslots, sizeof(ScSlot));

	/* A helper would read past the ring, and so call the server. */
	sc_assert(!pipeline->ring.bypassed);

	if (slots == NULL || !sc_ring_insert(&pipeline->ring, &chunker->stream,
										 RING_CHUNKS * chunker->chunk_size))
	{
		free(slots);
		return;
	}

	sc_batch_free(&pipeline->only_slot.batch);
	pipeline->slots = slots;
	pipeline->nslots = nslots;
	sc_pool_start(&pipeline->pool, threads);
}

static bool
next_is_ready(const ScPipeline *pipeline)
{
	return pipeline->released < pipeline->filled &&
		   slot_of(pipeline, pipeline->released)->stage == SC_STAGE_READY;
}

ScProgress
sc_pipeline_poll(ScPipeline *pipeline, ScBatch **batch)
{
	ScProgress progress = SC_PROGRESS_SOME;

	sc_ring_pump(&pipeline->ring);

	sc_pool_lock(&pipeline->pool);
	if (pipeline->starved)
	{
		pipeline->starved = false;
		sc_pool_signal(&pipeline->pool);
	}
	if (!next_is_ready(pipeline))
		sc_pool_work_or_wait(&pipeline->pool);

	if (next_is_ready(pipeline))
	{
		*batch = &slot_of(pipeline, pipeline->released)->batch;
		progress = SC_PROGRESS_DONE;
	}
	else if (pipeline->starved && pipeline->released == pipeline->filled &&
			 !sc_ring_has_news(&pipeline->ring))
		progress = SC_PROGRESS_STARVED;
	sc_pool_unlock(&pipeline->pool);
	return progress;
}

void
sc_pipeline_release(ScPipeline *pipeline)
{
	ScBatch *batch = &slot_of(pipeline, pipeline->released)->batch;
	bool oversized = sc_batch_is_oversized(batch);

	/* Only one slot at a time holds the memory of a very long line. */
	if (oversized && pipeline->nslots > 1)
		sc_batch_free(batch);

	sc_pool_lock(&pipeline->pool);
	pipeline->oversized -= oversized;
	pipeline->released++;
	sc_pool_signal(&pipeline->pool);
	sc_pool_unlock(&pipeline->pool);
}

void
sc_pipeline_stop(ScPipeline *pipeline)
{
	sc_pool_join(&pipeline->pool);
	pipeline->ring.bypassed = true;
}

void
sc_pipeline_free(ScPipeline *pipeline)
{
	sc_pipeline_stop(pipeline);
	leave_spares(pipeline);

	for (int i = 0; i < pipeline->nslots; i++)
		sc_batch_free(&pipeline->slots[i].batch);
	if (pipeline->slots != &pipeline->only_slot)
		free(pipeline->slots);
	pipeline->slots = &pipeline->only_slot;
	pipeline->nslots = 1;

	sc_chunker_free(&pipeline->chunker);
	sc_ring_free(&pipeline->ring);
}
