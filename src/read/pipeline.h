/*-------------------------------------------------------------------------
 *
 * pipeline.h
 *	  Batches on their way from the stream to the backend, on one thread or
 *	  several.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_PIPELINE_H
#define SC_READ_PIPELINE_H

#include "io/stream/ring.h"
#include "syntax/chunker.h"
#include "syntax/layout.h"
#include "thread/pool.h"

/* What a helper may build of one batch; the backend builds any rest. */
#define SC_BUILD_BUDGET ((size_t) 2 * 1024 * 1024)

typedef enum ScStage
{
	SC_STAGE_SPLIT,
	SC_STAGE_BUILDING,
	SC_STAGE_READY
} ScStage;

typedef struct ScSlot
{
	ScBatch batch;
	ScStage stage;
} ScSlot;

typedef struct ScPipeline
{
	ScChunker chunker;		/* the owner sets it up */
	const ScLayout *layout; /* likewise, before asking for threads */
	ScRing ring;
	ScThreadPool pool;

	/* The rest is under the pool's lock.  Batch n is in slot n % nslots. */
	ScSlot *slots;
	int nslots;
	uint64_t filled;
	uint64_t released;
	bool filling;  /* is a thread in the chunker? */
	bool starved;  /* did it last find no input? */
	bool ended;	   /* has it made its last batch? */
	int oversized; /* batches under way that hold a very long line */
	ScSlot only_slot;
} ScPipeline;

/* Start with a zeroed pipeline.  It must not move. */
extern void sc_pipeline_init(ScPipeline *pipeline);

/*
 * Go on with up to that many threads.  Hold no batch; call at most once, and
 * never after sc_pipeline_stop().
 */
extern void sc_pipeline_spread(ScPipeline *pipeline, int threads);

/*
 * Work or wait for a short while, and set *batch if that is SC_PROGRESS_DONE.
 * After SC_PROGRESS_STARVED no thread reads the stream until the next call.
 * The batch's first window of tuples may not have been built.
 */
extern ScProgress sc_pipeline_poll(ScPipeline *pipeline, ScBatch **batch);

/* Give back the batch that was last handed out. */
extern void sc_pipeline_release(ScPipeline *pipeline);

/* Join the helpers, after which the backend has the stream to itself. */
extern void sc_pipeline_stop(ScPipeline *pipeline);

extern void sc_pipeline_free(ScPipeline *pipeline);

#endif /* SC_READ_PIPELINE_H */
