/*-------------------------------------------------------------------------
 *
 * source_request.c
 *	  Asking the client for the data of COPY FROM STDIN.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "libpq/libpq.h"
#include "libpq/pqformat.h"

#include "io/source.h"

#define MESSAGE_COPY_IN_RESPONSE 'G'

void
sc_client_ask_for_data(int columns, bool binary)
{
	StringInfoData message;

	pq_beginmessage(&message, MESSAGE_COPY_IN_RESPONSE);
	pq_sendbyte(&message, binary);
	pq_sendint16(&message, columns);
	for (int i = 0; i < columns; i++)
		pq_sendint16(&message, binary);
	pq_endmessage(&message);

	/* The client sends nothing until it has this. */
	pq_flush();
}
