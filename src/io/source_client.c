/*-------------------------------------------------------------------------
 *
 * source_client.c
 *	  The client's CopyData messages as a source.
 *
 * Messages are read whole, by the server's own functions.  So the connection
 * is between two messages whenever a row's error ends the COPY, and the main
 * loop can pass over the rest.  We begin a message only once its first byte
 * has come, and so an idle client holds no row back.  One that stalls within a
 * message delays the rows of the same chunk until it goes on.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "io/source.h"

#define MESSAGE_COPY_IN_RESPONSE 'G'
#define MESSAGE_DATA 'd'
#define MESSAGE_DONE 'c'
#define MESSAGE_FAIL 'f'
#define MESSAGE_FLUSH 'H'
#define MESSAGE_SYNC 'S'

/* Messages can be empty for ever, so one call takes only this many. */
#define MAX_MESSAGES 65536

typedef enum Outcome
{
	STILL_COPYING,
	COPY_DONE,
	COPY_FAILED,
	UNEXPECTED_TYPE,
	CONNECTION_LOST
} Outcome;

typedef struct ClientSource
{
	ScSource source;
	Outcome outcome;
	unsigned char type; /* of the last message */
	StringInfoData body;
	size_t unread; /* how much data is left at the end of that */
} ClientSource;

/*
 * Read the rest of a message.  If the next one cannot be found any more, the
 * connection is left marked, so that the server closes it after the error.
 */
static Outcome
receive_body(ClientSource *self)
{
	switch (self->type)
	{
		case MESSAGE_DATA:
			if (pq_getmessage(&self->body, PQ_LARGE_MESSAGE_LIMIT) != 0)
				return CONNECTION_LOST;
			self->unread = self->body.len;
			return STILL_COPYING;
		case MESSAGE_DONE:
		case MESSAGE_FAIL:
		case MESSAGE_FLUSH:
		case MESSAGE_SYNC:
			if (pq_getmessage(&self->body, PQ_SMALL_MESSAGE_LIMIT) != 0)
				return CONNECTION_LOST;
			if (self->type == MESSAGE_DONE)
				return COPY_DONE;
			return self->type == MESSAGE_FAIL ? COPY_FAILED : STILL_COPYING;
		default:
			return UNEXPECTED_TYPE;
	}
}

/* Take the next message.  Returns false if none has begun to arrive. */
static bool
receive_message(ClientSource *self)
{
	int arrived;

	HOLD_CANCEL_INTERRUPTS();
	pq_startmsgread();
	arrived = pq_getbyte_if_available(&self->type);
	if (arrived == 0)
		pq_endmsgread();
	else
		self->outcome = arrived == EOF ? CONNECTION_LOST : receive_body(self);
	RESUME_CANCEL_INTERRUPTS();

	return arrived != 0;
}

static ScReadStatus
client_read(ScSource *source, char *dest, size_t room, size_t *len)
{
	ClientSource *self = (ClientSource *) source;

	for (int i = 0; i < MAX_MESSAGES && *len < room; i++)
	{
		size_t taken;

		if (self->unread == 0 &&
			(self->outcome != STILL_COPYING || !receive_message(self)))
			break;

		taken = Min(self->unread, room - *len);
		memcpy(dest + *len, self->body.data + self->body.len - self->unread,
			   taken);
		self->unread -= taken;
		*len += taken;
	}

	if (*len > 0)
		return SC_READ_DATA;
	if (self->outcome == STILL_COPYING)
		return SC_READ_LATER;
	return self->outcome == COPY_DONE ? SC_READ_END : SC_READ_FAILED;
}

static void
client_wait(ScSource *source)
{
	WaitEvent event;

	ModifyWaitEvent(FeBeWaitSet, FeBeWaitSetSocketPos, WL_SOCKET_READABLE,
					NULL);
	if (WaitEventSetWait(FeBeWaitSet, SC_SOURCE_WAIT_MS, &event, 1,
						 WAIT_EVENT_CLIENT_READ) > 0 &&
		(event.events & WL_POSTMASTER_DEATH))
		ereport(FATAL, errcode(ERRCODE_ADMIN_SHUTDOWN),
				errmsg("terminating connection due to unexpected postmaster "
					   "exit"));
}

static void
client_raise_failure(ScSource *source)
{
	ClientSource *self = (ClientSource *) source;

	if (self->outcome == COPY_FAILED)
		ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
				errmsg("COPY from stdin failed: %s",
					   pq_getmsgstring(&self->body)));
	if (self->outcome == UNEXPECTED_TYPE)
		ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
				errmsg("unexpected message type 0x%02X during COPY from stdin",
					   self->type));
	ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
			errmsg("unexpected EOF on client connection with an open "
				   "transaction"));
}

static const ScSourceRoutine client_routine = {
	.read = client_read,
	.wait = client_wait,
	.raise_failure = client_raise_failure,
};

ScSource *
sc_client_source(int columns, bool binary)
{
	ClientSource *self = palloc0(sizeof(ClientSource));
	StringInfoData message;

	sc_source_init(&self->source, &client_routine, true);
	initStringInfo(&self->body);

	pq_beginmessage(&message, MESSAGE_COPY_IN_RESPONSE);
	pq_sendbyte(&message, binary);
	pq_sendint16(&message, columns);
	for (int i = 0; i < columns; i++)
		pq_sendint16(&message, binary);
	pq_endmessage(&message);

	/* The client sends nothing until it has this. */
	pq_flush();
	return &self->source;
}
