/*-------------------------------------------------------------------------
 *
 * write_queue.c
 *	  Batches of output, on their way through helper threads and out in order.
 *
 *		   backend			  any thread			backend
 *	  fill a batch with  ->  print the tuples,  ->  do what is left,
 *	  text or heap pages	 compress the text		emit
 *
 * Without helpers there is one batch, printed as it is filled.  With them the
 * backend only copies pages.  A helper stops at a row that needs the server,
 * and the backend takes up the batch from there when its turn comes.  As that
 * gains nothing, the backend then does the printing for a while.  It first
 * finishes the batches before, so the server sees values in their order.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "export/write_queue.h"

/* For how many batches the backend prints after a helper could not. */
#define OFFLOAD_PAUSE 64

static void
reserve(ScWriteQueue *queue, ScPrintBuffer *buffer, size_t room)
{
	if (buffer->data == NULL || buffer->room < room)
		queue->host->print.resize(&queue->host->print, buffer,
								  sc_max(room, 2 * buffer->room));
}

static bool
compressing(const ScWriteQueue *queue)
{
	return queue->config.compression != SC_COMPRESSION_NONE;
}

static size_t
unprinted(const ScWriteBatch *batch)
{
	return batch->offsets.len / sizeof(uint32_t) - batch->printed;
}

static void
print_batch(ScPrinter *printer, ScWriteBatch *batch, size_t enough)
{
	const uint32_t *offsets = (const uint32_t *) batch->offsets.data;

	if (unprinted(batch) == 0)
		return;
	printer->out = &batch->text;
	batch->printed += sc_print_tuples(printer, batch->pages.data,
									  offsets + batch->printed,
									  unprinted(batch), enough);
}

static void
forget_tuples(ScWriteBatch *batch)
{
	batch->pages.len = 0;
	batch->offsets.len = 0;
	batch->printed = 0;
}

/* Leaves the frame empty if memory is short. */
static void
make_frame(const ScWriteConfig *config, ScWriteWorker *worker,
		   const char *text, size_t len, ScPrintBuffer *frame)
{
	if (worker->compressor == NULL)
		worker->compressor = sc_compressor_create(config->compression,
												  config->level);
	frame->len = 0;
	if (worker->compressor != NULL)
		frame->len = sc_compress_frame(worker->compressor, text, len,
									   frame->data, frame->room);
}

/* The most text for one frame, during which no interrupt is served. */
static size_t
frame_limit(const ScWriteConfig *config)
{
	return config->batch_room / 2;
}

/* The pool's task: take the oldest waiting batch as far as pure code can. */
static bool
work(void *arg, int member)
{
	ScWriteQueue *queue = arg;
	ScWriteWorker *worker = &queue->workers[member];
	ScWriteBatch *batch;

	if (queue->claimed == queue->submitted)
		return false;
	batch = &queue->batches[queue->claimed++ % queue->nbatches];
	sc_pool_unlock(&queue->pool);

	print_batch(&worker->printer, batch, SIZE_MAX);
	if (compressing(queue) && unprinted(batch) == 0 &&
		batch->text.len <= frame_limit(&queue->config))
		make_frame(&queue->config, worker, batch->text.data, batch->text.len,
				   &batch->frame);

	sc_pool_lock(&queue->pool);
	batch->done = true;
	return true;
}

/* Bytes count as gone before the host has them: it may fail half way. */
static void
emit(ScWriteQueue *queue, ScPrintBuffer *buffer)
{
	size_t len = buffer->len;

	buffer->len = 0;
	queue->emitted = true;
	queue->host->emit(queue->host, buffer->data, len);
}

static void
compress_and_emit(ScWriteQueue *queue, ScWriteBatch *batch)
{
	size_t done = 0;

	do
	{
		size_t len = sc_min(batch->text.len - done,
							frame_limit(&queue->config));

		queue->host->breathe(queue->host);
		make_frame(&queue->config, &queue->workers[0], batch->text.data + done,
				   len, &batch->frame);
		if (batch->frame.len == 0)
			queue->host->fail(queue->host);
		emit(queue, &batch->frame);
		done += len;
	} while (done < batch->text.len);
}

static void
emit_text(ScWriteQueue *queue, ScWriteBatch *batch)
{
	if (batch->text.len == 0)
		return;
	if (batch->frame.len > 0)
		emit(queue, &batch->frame);
	else if (compressing(queue))
		compress_and_emit(queue, batch);
	else
		emit(queue, &batch->text);
	batch->text.len = 0;
}

/* Give a batch the buffers that it needs, and no more after a long row. */
static void
equip_batch(ScWriteQueue *queue, ScWriteBatch *batch)
{
	const ScWriteConfig *config = &queue->config;
	ScPrintHost *host = &queue->host->print;
	size_t room = config->batch_room;

	if (queue->pool.nhelpers == 0)
		reserve(queue, &batch->text, 0);
	else
	{
		room += queue->plan->row_room;
		if (batch->text.room < room || batch->text.room > 2 * room)
			host->resize(host, &batch->text, room);
	}
	if (compressing(queue))
		reserve(queue, &batch->frame,
				sc_compress_bound(config->compression, frame_limit(config)));
}

/* Size the coming batches by how much text these pages have made. */
static void
learn_page_budget(ScWriteQueue *queue, const ScWriteBatch *batch)
{
	size_t tuples = batch->offsets.len / sizeof(uint32_t);
	size_t pages = batch->pages.len * batch->printed / tuples;
	size_t budget = pages * queue->config.batch_size / (batch->text.len + 1);

	queue->page_budget = sc_min(budget, queue->config.batch_room / 2);
}

/* Emit a batch whose turn has come, with whatever its helper had to leave. */
static void
deliver(ScWriteQueue *queue, ScWriteBatch *batch)
{
	if (batch->printed > 0)
		learn_page_budget(queue, batch);
	if (unprinted(batch) > 0)
		queue->until_offload = OFFLOAD_PAUSE;

	while (unprinted(batch) > 0)
	{
		queue->resuming = true;
		print_batch(&queue->printer, batch, queue->config.batch_size);
		queue->resuming = false;
		emit_text(queue, batch);
	}
	emit_text(queue, batch);
	forget_tuples(batch);
	equip_batch(queue, batch);
}

/* Deliver the batches that are done, and more until only "keep" remain. */
static void
collect(ScWriteQueue *queue, size_t keep)
{
	while (queue->delivered < queue->submitted)
	{
		ScWriteBatch *batch =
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
		queue->host->breathe(queue->host);
	}
}

static void
equip_printer(ScWriteQueue *queue, ScPrinter *printer, size_t room)
{
	ScPrintBuffer values = {0};

	printer->plan = queue->plan;
	reserve(queue, &printer->unpacked, room);
	reserve(queue, &printer->spelled, room);
	reserve(queue, &values, queue->config.max_columns * sizeof(char *));
	printer->values = (const char **) values.data;
}

/* Called while the ring is empty, and the first batch is the next to fill. */
static void
hire(ScWriteQueue *queue)
{
	int members;

	sc_pool_start(&queue->pool, queue->config.threads);
	if (queue->pool.nhelpers == 0)
		return;

	members = queue->pool.nhelpers + 1;
	for (int i = 0; i < members; i++)
		equip_printer(queue, &queue->workers[i].printer,
					  queue->config.batch_room / 2);
	queue->nbatches = (size_t) members * SC_BATCHES_PER_THREAD;
	for (size_t i = 0; i < queue->nbatches; i++)
		equip_batch(queue, &queue->batches[i]);
}

/* Send the batch that is being filled on its way, and start another. */
static void
submit(ScWriteQueue *queue)
{
	ScWriteBatch *batch = queue->filling;
	bool has_tuples = unprinted(batch) > 0;
	bool has_frame = compressing(queue) &&
					 batch->text.len <= frame_limit(&queue->config);

	if (!has_tuples && queue->until_offload > 0)
		queue->until_offload--;

	if (queue->pool.nhelpers == 0 || !(has_tuples || has_frame))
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

/* Hand on the text if there is enough; "helpful" if helpers could print it. */
static void
advance(ScWriteQueue *queue, bool helpful)
{
	if (queue->filling->text.len < queue->config.batch_size)
		return;
	submit(queue);
	if (queue->until_hire > 0 && (helpful || compressing(queue)) &&
		--queue->until_hire == 0)
		hire(queue);
}

void
sc_queue_advance(ScWriteQueue *queue)
{
	advance(queue, false);
}

void
sc_queue_open(ScWriteQueue *queue, const ScWriteConfig *config,
			  const ScPrintPlan *plan, ScWriteHost *host)
{
	queue->config = *config;
	queue->plan = plan;
	queue->host = host;
	queue->printer.host = &host->print;
	queue->nbatches = 1;
	queue->filling = &queue->batches[0];
	queue->until_hire = config->hire_after;
	sc_pool_init(&queue->pool, work, queue);
	equip_printer(queue, &queue->printer, 0);
	equip_batch(queue, queue->filling);
}

void
sc_queue_settle(ScWriteQueue *queue)
{
	if (!queue->offloaded)
		return;
	if (unprinted(queue->filling) > 0)
		submit(queue);
	collect(queue, 0);
	queue->offloaded = false;
}

ScPrinter *
sc_queue_printer(ScWriteQueue *queue)
{
	sc_queue_settle(queue);
	queue->printer.out = &queue->filling->text;
	return &queue->printer;
}

static void
add_tuples(ScWriteQueue *queue, ScWriteBatch *batch, const char *page,
		   size_t size, const uint32_t *offsets, size_t count)
{
	uint32_t start = (uint32_t) batch->pages.len;
	uint32_t *added;

	reserve(queue, &batch->pages, start + size);
	reserve(queue, &batch->offsets,
			batch->offsets.len + count * sizeof(*added));

	memcpy(batch->pages.data + start, page, size);
	batch->pages.len += size;
	added = (uint32_t *) (batch->offsets.data + batch->offsets.len);
	for (size_t i = 0; i < count; i++)
		added[i] = start + offsets[i];
	batch->offsets.len += count * sizeof(*added);
}

/* Print here and now, from a copy that gives the page its padding. */
static void
print_page(ScWriteQueue *queue, const char *page, size_t size,
		   const uint32_t *offsets, size_t count)
{
	reserve(queue, &queue->page, size);
	memcpy(queue->page.data, page, size);

	while (count > 0)
	{
		size_t done = sc_print_tuples(sc_queue_printer(queue),
									  queue->page.data, offsets, count,
									  queue->config.batch_size);

		offsets += done;
		count -= done;
		advance(queue, !queue->plan->needs_host);
	}
}

void
sc_queue_put_tuples(ScWriteQueue *queue, const char *page, size_t size,
					const uint32_t *offsets, size_t count)
{
	if (queue->pool.nhelpers == 0 || queue->plan->needs_host ||
		queue->until_offload > 0)
	{
		print_page(queue, page, size, offsets, count);
		return;
	}

	queue->offloaded = true;
	add_tuples(queue, queue->filling, page, size, offsets, count);
	if (queue->filling->pages.len >= queue->page_budget)
		submit(queue);
}

void
sc_queue_finish(ScWriteQueue *queue)
{
	sc_queue_settle(queue);
	if (queue->filling->text.len > 0)
		submit(queue);
	collect(queue, 0);

	/* A file without any frame is not a compressed file. */
	if (compressing(queue) && !queue->emitted)
		compress_and_emit(queue, queue->filling);
}

/* Returns false if some of the batch's rows could not be had. */
static bool
salvage_batch(ScWriteQueue *queue, ScWriteBatch *batch)
{
	/* If printing it was what failed, its text has all rows before that. */
	if (!queue->resuming)
		print_batch(&queue->printer, batch, SIZE_MAX);
	emit_text(queue, batch);
	return unprinted(batch) == 0;
}

void
sc_queue_salvage(ScWriteQueue *queue)
{
	sc_pool_join(&queue->pool);
	if (compressing(queue))
		return;

	queue->printer.host = NULL;
	for (uint64_t i = queue->delivered; i < queue->submitted; i++)
	{
		if (!salvage_batch(queue, &queue->batches[i % queue->nbatches]))
			return;
	}
	if (queue->filling != NULL)
		salvage_batch(queue, queue->filling);
}

void
sc_queue_close(ScWriteQueue *queue)
{
	sc_pool_join(&queue->pool);
	for (int i = 0; i <= queue->pool.nhelpers; i++)
	{
		if (queue->workers[i].compressor != NULL)
			sc_compressor_free(queue->workers[i].compressor);
		queue->workers[i].compressor = NULL;
	}
}
