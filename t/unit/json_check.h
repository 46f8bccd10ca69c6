/*-------------------------------------------------------------------------
 *
 * json_check.h
 *	  Comparing the JSON fast paths with a plain reference.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_JSON_CHECK_H
#define SC_JSON_CHECK_H

#include "pure.h"

#define JSON_CHECK_MAX_LEN 4096

/*
 * Abort unless every kernel, sc_jsonl_walk(), sc_parse_json(),
 * sc_parse_jsonb() and sc_print_jsonb() agree with the reference on this text.
 * The last two start with "room" bytes.  Returns whether the text was taken as
 * a jsonb.
 */
extern bool check_json(const char *input, size_t len, size_t room);

#endif /* SC_JSON_CHECK_H */
