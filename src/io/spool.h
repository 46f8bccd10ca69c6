/*-------------------------------------------------------------------------
 *
 * spool.h
 *	  Keeping a stream in a temporary file, so that it can be read twice.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_SPOOL_H
#define SC_IO_SPOOL_H

#include "storage/fd.h"

#include "io/source.h"

/*
 * Copy all of a source's bytes into a new temporary file, and change the spec
 * to stand for that.  The caller closes the file, unless an abort does.
 * "binary" says that a client is to be asked for binary data.
 */
extern File sc_spool(ScSourceSpec *spec, bool binary);

#endif /* SC_IO_SPOOL_H */
