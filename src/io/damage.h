/*-------------------------------------------------------------------------
 *
 * damage.h
 *	  The errors for compressed input that cannot be read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_DAMAGE_H
#define SC_DAMAGE_H

#include "io/decompress.h"

/*
 * "sent_as_text" says that the client was told to send text, in which case
 * psql drops NUL bytes.
 */
extern void sc_damage_raise(const ScDamage *damage, bool sent_as_text);

#endif /* SC_DAMAGE_H */
