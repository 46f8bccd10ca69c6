/*-------------------------------------------------------------------------
 *
 * streams.h
 *	  Scaffolding and references for testing the input layers.
 *
 *-------------------------------------------------------------------------
 */
#ifndef STREAMS_H
#define STREAMS_H

#include "io/compress/decompress.h"

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
extern void expect(bool holds, const char *text, const char *file, int line);

/* Output is collected up to this size, and beyond it only known to exist. */
#define MAX_OUTPUT ((size_t) 1 << 20)

typedef struct Output
{
	ScReadStatus status; /* SC_READ_DATA if MAX_OUTPUT was reached */
	size_t len;
	char data[MAX_OUTPUT];
} Output;

extern bool output_is(const Output *output, const char *data, size_t len);

/* A source that gives "chunk" bytes at a time, and none every third time. */
typedef struct Trickle
{
	ScStream stream;
	const char *data;
	size_t len;
	size_t chunk;
	ScReadStatus ending;
	bool steady; /* never say "later" */
	unsigned calls;
} Trickle;

extern Trickle trickle(const char *data, size_t len, size_t chunk);

/* Read a stream to its end, checking that it keeps the rules of stream.h. */
extern void collect(ScStream *stream, size_t room, Output *output);

/* Run the layers over input that is cut up as given. */
extern ScDecompressError decompress_in_pieces(Trickle source,
											  ScCompression compression,
											  size_t room, Output *output);
extern void utf16_in_pieces(Trickle source, bool big_endian, size_t room,
							Output *output);

/* The references: one library call for each frame, and the C library. */
extern void decompress_at_once(const char *data, size_t len, Output *output);
extern void utf16_by_iconv(const char *data, size_t len, bool big_endian,
						   Output *output);

/* Append a frame to dest, which has MAX_OUTPUT bytes, at *dest_len. */
extern void append_frame(ScCompression compression, int level,
						 const char *data, size_t len, char *dest,
						 size_t *dest_len);

#endif /* STREAMS_H */
