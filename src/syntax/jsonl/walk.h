/*-------------------------------------------------------------------------
 *
 * walk.h
 *	  Visiting the keys and values of the object on one line.
 *
 * This is pure.  A line is padded, and is given without its line ending.  Here
 * and in the other files, a "line" is any record that the splitter has found.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_WALK_H
#define SC_SYNTAX_JSONL_WALK_H

#include "value/json/scan.h"

/*
 * This is called for each member of the object, in the order of the text.  A
 * key that occurs twice is visited twice.  Both spans lie in the line; a key
 * or value of the kind SC_JSON_ESCAPED_STRING is yet to be unescaped.
 */
typedef void (*ScJsonVisitor)(void *arg, ScJsonValue key, ScJsonValue value);

/* Does the line hold nothing but white space? */
extern bool sc_jsonl_is_blank(const char *line, size_t len);

/*
 * Visit the members of a line, and return whether it is exactly one valid
 * object.  If not, some members may have been visited all the same.
 *
 * A member's value may be NaN, Infinity or -Infinity, as Python writes them;
 * its kind is then SC_JSON_SCIENTIFIC.  A value that has those within it, or
 * nests deeper than SC_JSON_MAX_DEPTH, counts as invalid unless the line is
 * "known_valid".
 */
extern bool sc_jsonl_walk(const ScKernel *kernel, const char *line, size_t len,
						  bool known_valid, ScJsonVisitor visit, void *arg);

/*
 * Does a C string start as JSON objects in any of their layouts do, with a key
 * and its colon?
 */
extern bool sc_starts_like_json(const ScKernel *kernel, const char *text);

/* Is this line of a file in another format a JSON object with some key? */
extern bool sc_looks_like_jsonl(const ScKernel *kernel, const char *line,
								size_t len);

/* Is this word NaN, Infinity or -Infinity? */
extern bool sc_jsonl_is_nonfinite(ScJsonValue word);

/* Move past an array or object of any depth, without checking it. */
static SC_ALWAYS_INLINE ScJsonValue
sc_jsonl_skip_container(ScJsonScan *scan)
{
	const size_t start = scan->at;
	const ScJsonKind kind = scan->token == '{' ? SC_JSON_OBJECT
											   : SC_JSON_ARRAY;
	size_t depth = 0;
	size_t end;

	/* No token inside a string is a bracket. */
	do
	{
		depth += sc_json_opens(scan->token);
		depth -= (scan->token | 0x20) == '}';
		end = scan->at + 1;
		sc_json_advance(scan);
	} while (depth > 0 && !sc_json_at_end(scan));
	return (ScJsonValue){scan->text + start, (uint32_t) (end - start), kind};
}

/* This is sc_jsonl_walk(), for a caller whose visitor should be inlined. */
static SC_ALWAYS_INLINE bool
sc_jsonl_walk_inline(const ScKernel *kernel, const char *line, size_t len,
					 bool known_valid, ScJsonVisitor visit, void *arg)
{
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, kernel, line, len);

	if (!sc_json_accept(&scan, '{'))
		return false;
	if (scan.token != '}')
	{
		do
		{
			ScJsonValue key = sc_json_key(&scan);
			ScJsonValue value;

			if (sc_unlikely(key.kind == SC_JSON_INVALID))
				return false;
			value = known_valid && sc_json_opens(scan.token)
						? sc_jsonl_skip_container(&scan)
						: sc_json_value(&scan);
			if (sc_unlikely(value.kind == SC_JSON_INVALID))
			{
				if (!sc_jsonl_is_nonfinite(value))
					return false;
				value.kind = SC_JSON_SCIENTIFIC;
			}
			visit(arg, key, value);
		} while (sc_json_accept(&scan, ','));
	}
	return sc_json_accept(&scan, '}') && sc_json_at_end(&scan);
}

#endif /* SC_SYNTAX_JSONL_WALK_H */
