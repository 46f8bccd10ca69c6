/*-------------------------------------------------------------------------
 *
 * bind.h
 *	  Giving a json or jsonb column its fast paths.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_JSON_BIND_H
#define SC_VALUE_JSON_BIND_H

#include "value/json/json.h"

/* The settings for this session, in the current memory context. */
extern ScJsonSettings *sc_json_settings(void);

/* These return false, and change nothing, if the type is neither. */
extern bool sc_json_bind_input(ScValueType *type, Oid basetype);
extern bool sc_json_bind_output(ScValueType *type, Oid basetype);

#endif /* SC_VALUE_JSON_BIND_H */
