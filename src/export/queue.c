/*-------------------------------------------------------------------------
 *
 * queue.c
 *	  Batches of output, on their way through helper threads and out in order.
 *
 *		   backend			  any thread			backend
 *	  fill a batch with  ->  print the tuples,  ->  do what is left,
 *	  text or heap pages	 compress the text		write
 *
 * Without helpers there is one batch, which is printed as it is filled.  With
 * them the backend only copies pages.  A helper stops at a row that needs the
 * server, and the backend takes up the batch from there when its turn comes.
 * It first finishes the batches before, so the server sees values in their
 * order.  As such a batch gains nothing from a helper, the backend then does
 * the printing itself for a while.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "export/queue.h"

/* For how many batches the backend prints after a helper could not. */
#define OFFLOAD_PAUSE 64

/* Compressing with zstd takes about this many times as long as printing. */
#define ZSTD_COST 3

static bool
makes_pieces(const ScQueue *queue)
{
	return sc_compression_has_pieces(queue->config.compression);
}

/* The most text for a worker's piece, during which it serves no interrupt. */
static size_t
piece_limit(const ScQueue *queue)
{
	return queue->config.batch_room / 2;
}

static bool
fits_in_a_piece(const ScQueue *queue, const ScQueueBatch *batch)
{
	return makes_pieces(queue) && batch->text.len > 0 &&
		   batch->text.len <= piece_limit(queue);
}

static size_t
unprinted(const ScQueueBatch *batch)
{
	return sc_queue_count_tuples(&batch->tuples) - batch->tuples.printed;
}

static void
print_batch(ScPrinter *printer, ScQueueBatch *batch, size_t enough)
{
	ScQueuedTuples *tuples = &batch->tuples;
	const uint32_t *offsets = (const uint32_t *) tuples->offsets.data;

	if (unprinted(batch) == 0)
		return;
	printer->out = &batch->text;
	tuples->printed += sc_print_tuples(printer, tuples->pages.data,
									   offsets + tuples->printed,
									   unprinted(batch), enough);
}

/* If memory is short there is no piece, and the backend tries again later. */
static void
make_piece(const ScQueue *queue, ScQueueWorker *worker, ScQueueBatch *batch)
{
	if (worker->compressor == NULL)
		worker->compressor = sc_compressor_create(queue->config.compression,
												  queue->config.level);
	batch->piece.data = batch->piece_space.data;
	if (worker->compressor != NULL)
		(void) sc_compress_piece(worker->compressor, batch->text.data,
								 batch->text.len, &batch->piece);
}

/* The pool's task: take the oldest waiting batch as far as pure code can. */
static bool
work(void *arg, int member)
{
	ScQueue *queue = arg;
	ScQueueWorker *worker = &queue->workers[member];
	ScQueueBatch *batch;

	if (queue->claimed == queue->submitted)
		return false;
	batch = &queue->batches[queue->claimed++ % queue->nbatches];
	sc_pool_unlock(&queue->pool);

	print_batch(&worker->printer, batch, SIZE_MAX);
	if (unprinted(batch) == 0 && fits_in_a_piece(queue, batch))
		make_piece(queue, worker, batch);

	sc_pool_lock(&queue->pool);
	batch->done = true;
	return true;
}

/* This is the frame's ScFrameOutput. */
static void
write_compressed(void *arg, const char *data, size_t len)
{
	ScQueueServer *server = arg;

	if (len > 0)
		server->write(server, data, len);
	server->check_for_interrupts(server);
}

static void
require_memory(const ScQueue *queue, bool succeeded)
{
	if (!succeeded)
		queue->server->raise_out_of_memory(queue->server);
}

static void
write_text(ScQueue *queue, ScQueueBatch *batch)
{
	ScPiece piece = batch->piece;
	size_t len = batch->text.len;

	/* Writing may fail half way, and must not be repeated by the salvage. */
	batch->text.len = 0;
	batch->piece.len = 0;

	if (piece.len > 0)
		sc_frame_add_piece(queue->frame, &piece);
	else if (queue->frame != NULL)
		require_memory(queue,
					   sc_frame_add_text(queue->frame, batch->text.data, len));
	else if (len > 0)
		queue->server->write(queue->server, batch->text.data, len);
}

/* Give a batch the buffers that it needs, and no more after a long row. */
static void
allocate_batch(ScQueue *queue, ScQueueBatch *batch)
{
	ScPrintServer *server = &queue->server->print;
	size_t room = queue->config.batch_room + queue->plan->row_room;

	if (queue->pool.nhelpers == 0)
	{
		sc_queue_reserve(queue, &batch->text, 0);
		return;
	}
	if (batch->text.room < room || batch->text.room > 2 * room)
		server->resize(server, &batch->text, room);
	if (makes_pieces(queue))
		sc_queue_reserve(queue, &batch->piece_space,
						 sc_piece_bound(queue->config.compression,
										piece_limit(queue)));
}

/* Size the coming batches by how much text these pages have made. */
static void
learn_page_budget(ScQueue *queue, const ScQueueBatch *batch)
{
	const ScQueuedTuples *tuples = &batch->tuples;
	size_t used = tuples->pages.len * tuples->printed /
				  sc_queue_count_tuples(tuples);
	size_t budget = used * queue->config.batch_size / (batch->text.len + 1);

	queue->page_budget = sc_min(budget, queue->config.batch_room / 2);
}

/* Write a batch whose turn has come, with whatever its helper had to leave. */
static void
deliver(ScQueue *queue, ScQueueBatch *batch)
{
	if (batch->tuples.printed > 0)
		learn_page_budget(queue, batch);
	if (unprinted(batch) > 0)
		queue->until_offload = OFFLOAD_PAUSE;

	while (unprinted(batch) > 0)
	{
		queue->resuming = true;
		print_batch(&queue->printer, batch, queue->config.batch_size);
		queue->resuming = false;
		write_text(queue, batch);
	}
	write_text(queue, batch);

	batch->tuples.pages.len = 0;
	batch->tuples.offsets.len = 0;
	batch->tuples.printed = 0;
	allocate_batch(queue, batch);
}

/* Deliver the batches that are done, and more until only "keep" remain. */
static void
collect(ScQueue *queue, size_t keep)
{
	sc_assert(queue->submitted - queue->delivered <= queue->nbatches);
	while (queue->delivered < queue->submitted)
	{
		ScQueueBatch *batch =
			&queue->batches[queue->delivered % queue->nbatches];
		bool must = queue->submitted - queue->delivered > keep;
		bool done;

		sc_pool_lock(&queue->pool);
		if (must && !batch->done)
			sc_pool_work_or_wait(&queue->pool);
		done = batch->done;
		sc_pool_unlock(&queue->pool);

		if (done)
		{
			deliver(queue, batch);
			queue->delivered++;
		}
		else if (!must)
			return;
		queue->server->check_for_interrupts(queue->server);
	}
}

static void
allocate_printer(ScQueue *queue, ScPrinter *printer, size_t room)
{
	ScPrintBuffer values = {0};

	printer->plan = queue->plan;
	sc_queue_reserve(queue, &printer->payload, room);
	sc_queue_reserve(queue, &printer->text, room);
	sc_queue_reserve(queue, &values,
					 queue->config.max_columns * sizeof(char *));
	printer->values = (const char **) values.data;
}

static void
start_helpers(ScQueue *queue)
{
	int members;

	/* The ring can grow only because it has never turned. */
	sc_assert(queue->submitted == 0 && queue->filling == &queue->batches[0]);

	sc_pool_start(&queue->pool, queue->config.threads - queue->frame_threads);
	if (queue->pool.nhelpers == 0)
		return;

	/* A helper cannot allocate, so it gets all that it may use now. */
	members = queue->pool.nhelpers + 1;
	for (int i = 0; i < members; i++)
		allocate_printer(queue, &queue->workers[i].printer,
						 queue->config.batch_room / 2);
	queue->nbatches = (size_t) members * SC_BATCHES_PER_THREAD;
	for (size_t i = 0; i < queue->nbatches; i++)
		allocate_batch(queue, &queue->batches[i]);
}

/* Give the library its share of the threads, if it must do the spreading. */
static void
start_frame_threads(ScQueue *queue, bool printable)
{
	int spare = queue->config.threads - 1;

	if (queue->frame == NULL || makes_pieces(queue) || spare == 0)
		return;
	if (printable)
		spare -= spare / (ZSTD_COST + 1);
	queue->frame_threads = sc_frame_start_threads(queue->frame, spare);
}

/* Send the batch that is being filled on its way, and start another. */
static void
submit(ScQueue *queue)
{
	ScQueueBatch *batch = queue->filling;
	bool has_tuples = unprinted(batch) > 0;

	if (!has_tuples && queue->until_offload > 0)
		queue->until_offload--;

	if (queue->pool.nhelpers == 0 ||
		!(has_tuples || fits_in_a_piece(queue, batch)))
	{
		collect(queue, 0);
		deliver(queue, batch);
		return;
	}

	sc_pool_lock(&queue->pool);
	batch->done = false;
	queue->submitted++;
	sc_pool_signal(&queue->pool);
	sc_pool_unlock(&queue->pool);

	/* Until the next batch is free, it is the oldest and not one to fill. */
	queue->filling = NULL;
	collect(queue, queue->nbatches - 1);
	queue->filling = &queue->batches[queue->submitted % queue->nbatches];
}

/* Pass the text on if there is enough.  Could a helper have printed it? */
static void
advance(ScQueue *queue, bool printable)
{
	if (queue->filling->text.len < queue->config.batch_size)
		return;
	if (!queue->had_full_batch)
		start_frame_threads(queue, printable);
	queue->had_full_batch = true;

	submit(queue);
	if (queue->until_helpers > 0 && (printable || makes_pieces(queue)) &&
		--queue->until_helpers == 0)
		start_helpers(queue);
}

void
sc_queue_advance(ScQueue *queue)
{
	advance(queue, false);
}

static void
create_frame(ScQueue *queue)
{
	queue->frame = sc_frame_create(queue->config.compression,
								   queue->config.level, write_compressed,
								   queue->server);
	require_memory(queue, queue->frame != NULL);
}

void
sc_queue_open(ScQueue *queue, const ScQueueConfig *config,
			  const ScPrintPlan *plan, ScQueueServer *server)
{
	sc_assert(queue->server == NULL && config->threads >= 1);
	queue->config = *config;
	queue->plan = plan;
	queue->server = server;
	queue->printer.server = &server->print;
	queue->nbatches = 1;
	queue->filling = &queue->batches[0];
	queue->until_helpers = config->batches_before_helpers;
	sc_pool_init(&queue->pool, work, queue);
	allocate_printer(queue, &queue->printer, 0);
	allocate_batch(queue, queue->filling);

	if (config->compression != SC_COMPRESSION_NONE)
		create_frame(queue);
}

void
sc_queue_begin(ScQueue *queue)
{
	if (queue->frame != NULL)
		require_memory(queue, sc_frame_begin(queue->frame));
}

void
sc_queue_settle(ScQueue *queue)
{
	if (!queue->offloaded)
		return;
	if (unprinted(queue->filling) > 0)
		submit(queue);
	collect(queue, 0);
	queue->offloaded = false;
}

ScPrinter *
sc_queue_printer(ScQueue *queue)
{
	sc_queue_settle(queue);
	queue->printer.out = &queue->filling->text;
	return &queue->printer;
}

/* Print here and now, from a copy that gives the page its padding. */
static void
print_page(ScQueue *queue, const char *page, size_t size,
		   const uint32_t *offsets, size_t count)
{
	sc_queue_reserve(queue, &queue->page, size);
	memcpy(queue->page.data, page, size);

	while (count > 0)
	{
		size_t done = sc_print_tuples(sc_queue_printer(queue),
									  queue->page.data, offsets, count,
									  queue->config.batch_size);

		offsets += done;
		count -= done;
		advance(queue, !queue->plan->needs_server);
	}
}

void
sc_queue_put_tuples(ScQueue *queue, const char *page, size_t size,
					const uint32_t *offsets, size_t count)
{
	while (count > 0 && queue->pool.nhelpers > 0 &&
		   !queue->plan->needs_server && queue->until_offload == 0)
	{
		size_t done;

		queue->offloaded = true;
		done = sc_queue_copy_tuples(queue, page, size, offsets, count);
		offsets += done;
		count -= done;
		if (queue->filling->tuples.pages.len >= queue->page_budget)
			submit(queue);
	}
	if (count > 0)
		print_page(queue, page, size, offsets, count);
}

void
sc_queue_finish(ScQueue *queue)
{
	ScPrintBuffer *rest;

	sc_queue_settle(queue);
	collect(queue, 0);
	rest = &queue->filling->text;

	if (queue->frame == NULL)
		write_text(queue, queue->filling);
	else
	{
		/* This is the last moment at which a cancel leaves no valid output. */
		queue->server->check_for_interrupts(queue->server);
		require_memory(queue,
					   sc_frame_end(queue->frame, rest->data, rest->len));
	}
}

void
sc_queue_restart(ScQueue *queue)
{
	queue->filling->text.len = 0;
	if (queue->frame == NULL)
		return;

	sc_frame_free(queue->frame);
	create_frame(queue);
	sc_queue_begin(queue);
	if (queue->frame_threads > 0)
		(void) sc_frame_start_threads(queue->frame, queue->frame_threads);
}

/* Returns false if some of the batch's rows could not be printed. */
static bool
salvage_batch(ScQueue *queue, ScQueueBatch *batch)
{
	/* If printing it was what failed, its text has all rows before that. */
	if (!queue->resuming)
		print_batch(&queue->printer, batch, SIZE_MAX);
	write_text(queue, batch);
	return unprinted(batch) == 0;
}

void
sc_queue_salvage(ScQueue *queue)
{
	sc_pool_join(&queue->pool);
	if (queue->config.compression != SC_COMPRESSION_NONE)
		return;

	/* A worker's printer has more scratch space, if there are workers. */
	if (queue->pool.nhelpers > 0 && queue->workers[0].printer.values != NULL)
		queue->printer = queue->workers[0].printer;
	queue->printer.server = NULL;
	for (uint64_t i = queue->delivered; i < queue->submitted; i++)
	{
		if (!salvage_batch(queue, &queue->batches[i % queue->nbatches]))
			return;
	}
	if (queue->filling != NULL)
		(void) salvage_batch(queue, queue->filling);
}

void
sc_queue_close(ScQueue *queue)
{
	sc_pool_join(&queue->pool);
	for (int i = 0; i <= queue->pool.nhelpers; i++)
	{
		sc_compressor_free(queue->workers[i].compressor);
		queue->workers[i].compressor = NULL;
	}
	sc_frame_free(queue->frame);
	queue->frame = NULL;
}
