/*-------------------------------------------------------------------------
 *
 * parser.c
 *	  The syntax of binary input, whose exact half is the format's routine.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "simdcopy.h"
#include "syntax/binary/binary.h"
#include "syntax/binary/rows.h"

typedef struct BinaryParser
{
	ScParser base;
	ScBinarySplitter splitter;
} BinaryParser;

static ScParser *
create(const ScParser *base)
{
	BinaryParser *parser = palloc(sizeof(BinaryParser));

	parser->base = *base;
	parser->splitter = sc_binary_splitter(list_length(base->attnums),
										  sc_max_line_size);
	parser->base.splitter = &parser->splitter.base;
	return &parser->base;
}

static List *
bind(ScParser *parser, const ScLineRef *header)
{
	return parser->attnums;
}

static ScLineKind
examine(ScParser *parser, const ScLineRef *line, bool is_header)
{
	return (ScLineKind){.is_row = true};
}

const ScSyntax sc_binary_syntax = {
	.create = create,
	.bind = bind,
	.build = sc_binary_build,
	.examine = examine,
};
