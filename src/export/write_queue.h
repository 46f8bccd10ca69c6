/*-------------------------------------------------------------------------
 *
 * write_queue.h
 *	  Batches of output, on their way through helper threads and out in order.
 *
 * This is pure, but only the backend's thread calls it.  It holds no lock when
 * it calls the host, which may raise an error.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_WRITE_QUEUE_H
#define SC_WRITE_QUEUE_H

#include "syntax/delimited/print.h"
#include "io/codec.h"
#include "thread/pool.h"

#define SC_BATCHES_PER_THREAD 3

typedef struct ScWriteHost ScWriteHost;

struct ScWriteHost
{
	ScPrintHost print;

	/* Take the next bytes of the output: whole rows, or whole frames. */
	void (*emit)(ScWriteHost *host, const char *data, size_t len);

	/* Serve interrupts. */
	void (*breathe)(ScWriteHost *host);

	/* Raise the error that the compressor is short of memory. */
	void (*fail)(ScWriteHost *host);
};

typedef struct ScWriteConfig
{
	ScCompression compression; /* never auto */
	int level;
	int threads;
	size_t batch_size; /* bytes of text to aim at */
	size_t batch_room; /* bytes of text that a helper may produce */
	size_t max_columns;
	int hire_after; /* batches that go out before a thread is started */
} ScWriteConfig;

typedef struct ScWriteBatch
{
	ScPrintBuffer pages;   /* copies of heap pages */
	ScPrintBuffer offsets; /* of the tuples in them, as uint32_t */
	size_t printed;		   /* how many of these tuples are in the text */
	ScPrintBuffer text;
	ScPrintBuffer frame; /* the text compressed, unless empty */
	bool done;			 /* guarded by the lock */
} ScWriteBatch;

typedef struct ScWriteWorker
{
	ScPrinter printer;
	ScCompressor *compressor;
} ScWriteWorker;

typedef struct ScWriteQueue
{
	ScWriteConfig config;
	const ScPrintPlan *plan;
	ScWriteHost *host;
	ScPrinter printer;	/* the one that has the host */
	ScPrintBuffer page; /* what it prints from */
	ScThreadPool pool;
	ScWriteWorker workers[SC_MAX_THREADS];

	/* A ring.  "submitted" and "claimed" are written under the lock. */
	ScWriteBatch batches[SC_MAX_THREADS * SC_BATCHES_PER_THREAD];
	size_t nbatches;
	ScWriteBatch *filling;
	uint64_t submitted;
	uint64_t claimed;
	uint64_t delivered;

	int until_hire;		/* batches to go before helpers are worth starting */
	int until_offload;	/* batches to go before they are given tuples again */
	bool offloaded;		/* may the ring hold tuples that are not printed? */
	size_t page_budget; /* bytes of pages expected to make one batch */
	bool resuming;		/* is the backend printing what a helper left? */
	bool emitted;
} ScWriteQueue;

/* The queue must be zeroed. */
extern void sc_queue_open(ScWriteQueue *queue, const ScWriteConfig *config,
						  const ScPrintPlan *plan, ScWriteHost *host);

/* Finish with the rows so far, so that the plan may be changed. */
extern void sc_queue_settle(ScWriteQueue *queue);

/*
 * Add the tuples at these offsets into a part of a page, which starts on an
 * 8-byte boundary and is needed only during the call.
 */
extern void sc_queue_put_tuples(ScWriteQueue *queue, const char *page,
								size_t size, const uint32_t *offsets,
								size_t count);

/* The printer that adds to the output; call sc_queue_advance() after a row. */
extern ScPrinter *sc_queue_printer(ScWriteQueue *queue);
extern void sc_queue_advance(ScWriteQueue *queue);

/* Emit all that is left. */
extern void sc_queue_finish(ScWriteQueue *queue);

/*
 * After an error: emit the rows that came before it, as far as that takes
 * nothing else from the host.  Compressed output is left as it is.
 */
extern void sc_queue_salvage(ScWriteQueue *queue);

/* Join the helpers and free library state.  May be repeated. */
extern void sc_queue_close(ScWriteQueue *queue);

#endif /* SC_WRITE_QUEUE_H */
