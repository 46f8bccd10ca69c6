/*-------------------------------------------------------------------------
 *
 * recode.h
 *	  What all layers that work on characters have in common.
 *
 * A character may be cut by the end of a read, or be too long for the room
 * that the reader has left.  A recoder takes care of both.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_ENCODING_RECODE_H
#define SC_IO_ENCODING_RECODE_H

#include "io/stream/read_buffer.h"

#define SC_RECODE_BUFFER_SIZE ((size_t) 64 * 1024)

/* A step is never given less room than this. */
#define SC_RECODE_MIN_ROOM 128

typedef struct ScRecoder ScRecoder;

/*
 * Turn some of the recoder's input, which is not empty, into at most "room"
 * bytes, and return their number.  A step may use input without making output.
 * One that does neither asks for more input, which makes the stream fail if
 * the input has ended.
 */
typedef size_t (*ScRecodeStep)(ScRecoder *recoder, char *dest, size_t room);

struct ScRecoder
{
	ScStream stream;
	ScRecodeStep step;
	bool ended;		/* will no byte follow those in "input"? */
	bool truncated; /* did the input end inside a character? */
	ScReadBuffer input;
	ScReadBuffer spill; /* output that did not fit */
	char spill_buffer[SC_RECODE_MIN_ROOM];
	char buffer[SC_RECODE_BUFFER_SIZE + SC_PADDING];
};

/* Make a layer that reads "upstream" and calls "step" on what it gets. */
extern void sc_recoder_init(ScRecoder *recoder, ScStream *upstream,
							ScRecodeStep step);

/* The read function that sc_recoder_init() installs. */
extern ScReadStatus sc_recoder_read(ScStream *stream, char *dest, size_t room,
									size_t *len);

#endif /* SC_IO_ENCODING_RECODE_H */
