/*-------------------------------------------------------------------------
 *
 * source_client.c
 *	  The client's CopyData messages as a source.
 *
 * This file reads the connection beneath the server's own functions, which
 * read a message whole, through an 8 kB buffer, and wait until it is complete.
 * That is worth its oddity for two reasons.  Most drivers send a message for
 * each row, and taking those in bulk saves a good part of a load's CPU time
 * (docs/architecture.md has the figures).  And a reader that works ahead must
 * never wait inside a message, or it would hold back the rows before it.
 *
 * Whatever follows CopyDone is not ours.  So we peek at what has arrived,
 * unwrap messages from that, and then take only the bytes that we used.  A
 * long message goes straight to the reader.
 *
 * Between calls a message may be half read.  If the COPY fails then, the rest
 * of it is handed back to the server; see hand_back_message().
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sys/socket.h>
#include <unistd.h>

#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "port/pg_bswap.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "compat/compat.h"
#include "io/source.h"

/* A message starts with a type byte, and a length that counts itself. */
#define HEADER_SIZE 5
#define LENGTH_SIZE 4

#define MESSAGE_DATA 'd'
#define MESSAGE_DONE 'c'
#define MESSAGE_FAIL 'f'
#define MESSAGE_FLUSH 'H'
#define MESSAGE_SYNC 'S'

#define WINDOW_SIZE ((size_t) 64 * 1024)

/* This much of one message is worth a system call of its own. */
#define LONG_BODY ((size_t) 16 * 1024)

/* Messages can be empty for ever, so one call receives only this often. */
#define MAX_RECEIVES 1024

typedef enum Outcome
{
	STILL_COPYING,
	COPY_DONE,
	COPY_FAILED,
	UNEXPECTED_TYPE,
	CONNECTION_LOST
} Outcome;

/* This is our position in the stream of messages.  It outlives the COPY. */
typedef struct Framing
{
	Outcome outcome;
	char header[HEADER_SIZE];
	size_t header_len; /* zero between messages */
	size_t body_left;
	StringInfoData fail_text;
	MemoryContextCallback hand_back;
} Framing;

typedef struct ClientSource
{
	ScSource source;
	Framing *framing;
	char window[WINDOW_SIZE];
} ClientSource;

/* This is where the contents of CopyData messages go. */
typedef struct Payload
{
	char *next;
	size_t room;
} Payload;

/*
 * The next message cannot be found any more.  As in core, the connection is
 * left marked so that the server closes it after the error.
 */
static void
lose_sync(Framing *framing, Outcome outcome)
{
	framing->outcome = outcome;
	if (!pq_is_reading_msg())
		pq_startmsgread();
}

static uint32
message_length(const char *header)
{
	uint32 length;

	memcpy(&length, header + 1, LENGTH_SIZE);
	return pg_ntoh32(length);
}

/* Return how long a message may be, or zero if it has no place in COPY. */
static uint32
length_limit(char type)
{
	switch (type)
	{
		case MESSAGE_DATA:
			return PQ_LARGE_MESSAGE_LIMIT;
		case MESSAGE_DONE:
		case MESSAGE_FAIL:
		case MESSAGE_FLUSH:
		case MESSAGE_SYNC:
			return PQ_SMALL_MESSAGE_LIMIT;
		default:
			return 0;
	}
}

/* Account for len bytes of the body, which may be its last. */
static void
pass_body(Framing *framing, size_t len)
{
	Assert(framing->header_len == HEADER_SIZE && len <= framing->body_left);
	framing->body_left -= len;
	if (framing->body_left > 0)
		return;
	framing->header_len = 0;
	if (framing->header[0] == MESSAGE_DONE)
		framing->outcome = COPY_DONE;
	else if (framing->header[0] == MESSAGE_FAIL)
		framing->outcome = COPY_FAILED;
}

static void
take_header_byte(Framing *framing, char byte)
{
	uint32 limit;
	uint32 length;

	framing->header[framing->header_len++] = byte;
	limit = length_limit(framing->header[0]);
	if (limit == 0)
		lose_sync(framing, UNEXPECTED_TYPE);
	if (framing->header_len < HEADER_SIZE)
		return;

	length = message_length(framing->header);
	if (length < LENGTH_SIZE || length > limit)
	{
		ereport(COMMERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
				errmsg("invalid message length"));
		lose_sync(framing, CONNECTION_LOST);
		return;
	}
	framing->body_left = length - LENGTH_SIZE;
	pass_body(framing, 0);
}

static size_t
take_body(Framing *framing, const char *bytes, size_t len, Payload *payload)
{
	len = Min(len, framing->body_left);
	if (framing->header[0] == MESSAGE_DATA)
	{
		len = Min(len, payload->room);
		memcpy(payload->next, bytes, len);
		payload->next += len;
		payload->room -= len;
	}
	else if (framing->header[0] == MESSAGE_FAIL)
		appendBinaryStringInfo(&framing->fail_text, bytes, (int) len);
	pass_body(framing, len);
	return len;
}

/* Take the short way through CopyData messages that are complete and fit. */
static size_t
take_whole_messages(const char *bytes, size_t len, Payload *payload)
{
	Payload out = *payload;
	size_t used = 0;

	while (len - used >= HEADER_SIZE && bytes[used] == MESSAGE_DATA)
	{
		size_t body = (size_t) message_length(bytes + used) - LENGTH_SIZE;

		if (body > len - used - HEADER_SIZE || body >= out.room)
			break;
		memcpy(out.next, bytes + used + HEADER_SIZE, body);
		out.next += body;
		out.room -= body;
		used += HEADER_SIZE + body;
	}
	*payload = out;
	return used;
}

/* Use bytes until the COPY ends or room runs out, and return how many. */
static size_t
unwrap(Framing *framing, const char *bytes, size_t len, Payload *payload)
{
	size_t used = 0;

	while (used < len && payload->room > 0 &&
		   framing->outcome == STILL_COPYING)
	{
		if (framing->header_len == HEADER_SIZE)
		{
			used += take_body(framing, bytes + used, len - used, payload);
			continue;
		}
		if (framing->header_len == 0)
			used += take_whole_messages(bytes + used, len - used, payload);
		if (used < len)
			take_header_byte(framing, bytes[used++]);
	}
	return used;
}

/* Return how many of the coming bytes unwrap() is sure to use. */
static size_t
sure_to_use(const Framing *framing, size_t room)
{
	if (framing->header_len < HEADER_SIZE)
		return HEADER_SIZE - framing->header_len;
	return Min(framing->body_left, room);
}

/* Take up to len bytes from the connection without waiting. */
static size_t
receive(Framing *framing, char *dest, size_t len)
{
	bool was_nonblocking = MyProcPort->noblock;
	ssize_t result;

	MyProcPort->noblock = true;
	errno = 0;
	result = secure_read(MyProcPort, dest, len);
	MyProcPort->noblock = was_nonblocking;

	if (result > 0)
		return result;
	if (result < 0 && (errno == EAGAIN || errno == EINTR))
		return 0;
	if (result < 0 && errno != 0)
		ereport(COMMERROR, errcode_for_socket_access(),
				errmsg("could not receive data from client: %m"));
	lose_sync(framing, CONNECTION_LOST);
	return 0;
}

/*
 * Copy bytes that have arrived, but leave them there.  On an encrypted
 * connection this may find none although some have.
 */
static size_t
peek(char *dest, size_t len)
{
	ssize_t result;

#ifdef USE_OPENSSL
	if (MyProcPort->ssl_in_use)
	{
		/* A record that is already decrypted takes no I/O, so cannot fail. */
		if (SSL_pending(MyProcPort->ssl) <= 0)
			return 0;
		result = SSL_peek(MyProcPort->ssl, dest, (int) len);
		return Max(result, 0);
	}
#endif
#ifdef ENABLE_GSS
	if (be_gssapi_get_enc(MyProcPort))
		return 0;
#endif
	result = recv(MyProcPort->sock, dest, len, MSG_PEEK | MSG_DONTWAIT);
	return Max(result, 0);
}

/* Take bytes that peek() has shown off the connection. */
static void
discard_peeked(ClientSource *self, size_t len)
{
	while (len > 0 && self->framing->outcome != CONNECTION_LOST)
		len -= receive(self->framing, self->window, len);
}

/* Use a byte of what the server read along with the statement. */
static void
take_buffered_byte(Framing *framing, Payload *payload)
{
	char byte;

	Assert(sc_client_bytes_buffered() && payload->room > 0);
	pq_startmsgread();
	byte = (char) pq_getbyte();
	pq_endmsgread();
	(void) unwrap(framing, &byte, 1, payload);
}

/* Receive once, in the cheapest way.  Returns false if nothing has arrived. */
static bool
take_from_connection(ClientSource *self, Payload *payload)
{
	Framing *framing = self->framing;
	size_t len = sure_to_use(framing, payload->room);
	size_t peeked;

	if (len >= LONG_BODY && framing->header[0] == MESSAGE_DATA)
	{
		len = receive(framing, payload->next, len);
		payload->next += len;
		payload->room -= len;
		pass_body(framing, len);
		return len > 0;
	}

	peeked = peek(self->window, Min(payload->room + HEADER_SIZE, WINDOW_SIZE));
	if (peeked > 0)
	{
		discard_peeked(self, unwrap(framing, self->window, peeked, payload));
		return true;
	}

	len = receive(framing, self->window, len);
	return unwrap(framing, self->window, len, payload) > 0;
}

static ScReadStatus
client_read(ScSource *source, char *dest, size_t room, size_t *len)
{
	ClientSource *self = (ClientSource *) source;
	Framing *framing = self->framing;
	Payload payload = {dest, room};

	while (sc_client_bytes_buffered() && payload.room > 0 &&
		   framing->outcome == STILL_COPYING)
		take_buffered_byte(framing, &payload);
	for (int i = 0; i < MAX_RECEIVES; i++)
	{
		if (payload.room == 0 || framing->outcome != STILL_COPYING ||
			!take_from_connection(self, &payload))
			break;
	}

	*len = room - payload.room;
	if (*len > 0)
		return SC_READ_DATA;
	if (framing->outcome == STILL_COPYING)
		return SC_READ_LATER;
	return framing->outcome == COPY_DONE ? SC_READ_END : SC_READ_FAILED;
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
	Framing *framing = ((ClientSource *) source)->framing;

	if (framing->outcome == COPY_FAILED)
		ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
				errmsg("COPY from stdin failed: %s",
					   pq_getmsgstring(&framing->fail_text)));
	if (framing->outcome == UNEXPECTED_TYPE)
		ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
				errmsg("unexpected message type 0x%02X during COPY from stdin",
					   (unsigned char) framing->header[0]));
	ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
			errmsg("unexpected EOF on client connection with an open "
				   "transaction"));
}

/*
 * Put a few bytes into the server's receive buffer, which must be empty, as if
 * the client had just sent them.  There is no call for that, so we let the
 * server fill its buffer once from a socket of our own.
 */
static bool
unread(const char *bytes, size_t len)
{
	Port *client = MyProcPort;
	Port detour = {0};
	int ends[2];
	bool done = false;

	Assert(!sc_client_bytes_buffered());
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
		return false;
	if (write(ends[1], bytes, len) == (ssize_t) len)
	{
		/* An interrupt would send its error message down the wrong socket. */
		HOLD_INTERRUPTS();
		pq_startmsgread();
		detour.sock = ends[0];
		MyProcPort = &detour;
		done = pq_peekbyte() != EOF;
		MyProcPort = client;
		pq_endmsgread();
		RESUME_INTERRUPTS();
	}
	close(ends[0]);
	close(ends[1]);
	return done;
}

/*
 * Leave the rest of a half-read message to the server.  This runs when the
 * main loop resets MessageContext, after the error and before ReadyForQuery.
 *
 * Built-in COPY would not have begun that message.  The client would get
 * ReadyForQuery at once, the session would be idle, with its timeouts running,
 * and the main loop would ignore the message when it came.  Waiting for the
 * rest here would give none of that.  So we give the server a header that
 * makes the rest look like a message of its own.
 */
static void
hand_back_message(void *arg)
{
	Framing *framing = arg;
	char discarded;

	/* What the server has buffered would come before the header. */
	while (framing->header_len > 0 && framing->outcome == STILL_COPYING &&
		   sc_client_bytes_buffered())
		take_buffered_byte(framing, &(Payload){&discarded, 1});
	if (framing->header_len == 0 || framing->outcome != STILL_COPYING)
		return;

	if (framing->header_len == HEADER_SIZE)
	{
		uint32 length = pg_hton32((uint32) framing->body_left + LENGTH_SIZE);

		memcpy(framing->header + 1, &length, LENGTH_SIZE);
	}
	if (!unread(framing->header, framing->header_len))
		lose_sync(framing, CONNECTION_LOST);
}

static const ScSourceRoutine client_routine = {
	.read = client_read,
	.wait = client_wait,
	.raise_failure = client_raise_failure,
};

ScSource *
sc_client_source(void)
{
	ClientSource *self = palloc(sizeof(ClientSource));
	MemoryContext caller_context = MemoryContextSwitchTo(MessageContext);
	Framing *framing = palloc0(sizeof(Framing));

	initStringInfo(&framing->fail_text);
	MemoryContextSwitchTo(caller_context);
	framing->hand_back.func = hand_back_message;
	framing->hand_back.arg = framing;
	MemoryContextRegisterResetCallback(MessageContext, &framing->hand_back);

	sc_source_init(&self->source, &client_routine, true);
	self->framing = framing;
	return &self->source;
}
