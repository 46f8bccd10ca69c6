/*-------------------------------------------------------------------------
 *
 * queue.h
 *	  Batches of output, on their way through helper threads and out in order.
 *
 * This is pure, but only the backend's thread calls it.  It holds no lock when
 * it calls the server, which may raise an error.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_EXPORT_QUEUE_H
#define SC_EXPORT_QUEUE_H

#include "io/compress/compress.h"
#include "syntax/print.h"
#include "thread/pool.h"

typedef struct ScQueueServer ScQueueServer;

/* What the queue needs of the server.  Each of these may raise an error. */
struct ScQueueServer
{
	ScPrintServer print;

	/* Write the next bytes: whole rows, or any part of compressed output. */
	void (*write)(ScQueueServer *server, const char *data, size_t len);

	/*
	 * Store the varlena that a TOAST pointer stands for, still compressed if
	 * it is, in the sc_stored_fetched_size() bytes at an aligned "dest".
	 */
	void (*fetch_into)(ScQueueServer *server, const char *pointer, char *dest);

	void (*check_for_interrupts)(ScQueueServer *server);

	/* Report that the compressor lacks memory.  This does not return. */
	void (*raise_out_of_memory)(ScQueueServer *server);
};

typedef struct ScQueueConfig
{
	ScCompression compression; /* never auto */
	int level;
	int threads;	   /* the most to use, the backend's own included */
	size_t batch_size; /* bytes of text to aim at */
	size_t batch_room; /* bytes of text that a helper may produce */
	size_t max_columns;
	int batches_before_helpers;
} ScQueueConfig;

/* The tuples that a helper is to print. */
typedef struct ScQueuedTuples
{
	ScPrintBuffer pages;   /* copies of heap pages, and fetched values */
	ScPrintBuffer offsets; /* of the tuples in them, as uint32_t */
	size_t printed;		   /* how many of them are in the batch's text */
} ScQueuedTuples;

typedef struct ScQueueBatch
{
	ScQueuedTuples tuples;
	ScPrintBuffer text;
	ScPrintBuffer piece_space;
	ScPiece piece; /* the text compressed, unless its len is zero */
	bool done;	   /* has a worker been through it?  The lock guards this. */
} ScQueueBatch;

/* What a member of the pool works with. */
typedef struct ScQueueWorker
{
	ScPrinter printer; /* has no server, not even the backend's */
	ScCompressor *compressor;
} ScQueueWorker;

typedef struct ScQueue
{
	ScQueueConfig config;
	const ScPrintPlan *plan;
	ScQueueServer *server;
	ScPrinter printer;	/* the one that has the server */
	ScPrintBuffer page; /* what it prints from */
	ScFrame *frame;		/* NULL unless the output is compressed */
	int frame_threads;	/* those that the compression library runs */
	ScThreadPool pool;
	ScQueueWorker workers[SC_MAX_THREADS];

	/*
	 * The batches are a ring, through which these counters move in this order.
	 * "submitted" and "claimed" are written under the pool's lock.
	 */
	ScQueueBatch batches[SC_MAX_THREADS * SC_BATCHES_PER_THREAD];
	size_t nbatches;
	uint64_t submitted;
	uint64_t claimed;
	uint64_t delivered;
	ScQueueBatch *filling; /* the next to submit; NULL while it is not free */

	bool had_full_batch;
	int until_helpers;	/* batches to go before helpers are worth starting */
	int until_offload;	/* batches to go before they get tuples again */
	bool offloaded;		/* may the ring hold tuples that are not printed? */
	size_t page_budget; /* bytes of pages that should make one batch */
	bool resuming;		/* is the backend printing what a helper left? */
} ScQueue;

/* The queue must be zeroed.  Afterwards it must be closed, come what may. */
extern void sc_queue_open(ScQueue *queue, const ScQueueConfig *config,
						  const ScPrintPlan *plan, ScQueueServer *server);

/* Write the header, if the output is compressed. */
extern void sc_queue_begin(ScQueue *queue);

/* Print all the tuples so far, so that the plan may be changed. */
extern void sc_queue_settle(ScQueue *queue);

/*
 * Add the tuples at these offsets into a part of a page.  That part starts and
 * ends on an 8-byte boundary, and is needed only during the call.
 */
extern void sc_queue_put_tuples(ScQueue *queue, const char *page, size_t size,
								const uint32_t *offsets, size_t count);

/* The printer that adds to the output; call sc_queue_advance() after a row. */
extern ScPrinter *sc_queue_printer(ScQueue *queue);
extern void sc_queue_advance(ScQueue *queue);

/* Write all that is left.  Only this makes compressed output valid. */
extern void sc_queue_finish(ScQueue *queue);

/* After that, go on with new output, as from sc_queue_begin(). */
extern void sc_queue_restart(ScQueue *queue);

/*
 * After an error, write the rows that came before it, as core would have, as
 * far as they can be printed without the server.  Compressed output is left as
 * it is, since no reader will accept it.
 */
extern void sc_queue_salvage(ScQueue *queue);

/* Join all threads and free the libraries' memory.  This may be repeated. */
extern void sc_queue_close(ScQueue *queue);

/* How many threads the queue has used, the backend's included. */
static inline int
sc_queue_threads(const ScQueue *queue)
{
	return 1 + queue->pool.nhelpers + queue->frame_threads;
}

/* ---- queue_tuples.c, for queue.c ---- */

/* See that a buffer exists and has this much room. */
extern void sc_queue_reserve(ScQueue *queue, ScPrintBuffer *buffer,
							 size_t room);

static inline size_t
sc_queue_count_tuples(const ScQueuedTuples *tuples)
{
	return tuples->offsets.len / sizeof(uint32_t);
}

/*
 * Copy tuples, given as to sc_queue_put_tuples(), into the batch that is being
 * filled, with the values that they have out of line.  Returns how many, which
 * is at least one, and less than all only if the batch is full.
 */
extern size_t sc_queue_copy_tuples(ScQueue *queue, const char *page,
								   size_t size, const uint32_t *offsets,
								   size_t count);

#endif /* SC_EXPORT_QUEUE_H */
