/*-------------------------------------------------------------------------
 *
 * table.h
 *	  The table of options, and how their values are read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_OPTIONS_TABLE_H
#define SC_OPTIONS_TABLE_H

#include "options/options.h"

/* These go with SC_FOR_ANY and the like in ScOptionDef.uses. */
#define SC_FOR_FROM 0x01
#define SC_FOR_TO 0x02

typedef struct ScOptionDef ScOptionDef;

/* An option as it is written, and the member of ScOptions that it sets. */
typedef struct ScSetting
{
	const ScOptionDef *def;
	DefElem *option;
	ScOptions *options;
	void *member;
} ScSetting;

typedef struct ScOptionType
{
	/*
	 * Store the value, or return false if it is not one.  No error is raised.
	 */
	bool (*read)(const ScSetting *setting);

	/* Raise core's error for a value of the wrong kind.  This may be NULL. */
	void (*complain)(DefElem *option);
} ScOptionType;

struct ScOptionDef
{
	const char *name;
	int uses; /* the directions that take it, and its group */
	const ScOptionType *type;
	size_t offset; /* of the member in ScOptions */

	/*
	 * For a choice, the words in the order of its enum.  For other types but
	 * booleans, values as SQL writes them.  They are separated by ", ", and
	 * any default comes first.  A hint shows them, and the tests try them all.
	 */
	const char *values;

	/*
	 * Is it for this server's COPY to accept or refuse the option as written?
	 * NULL means never.
	 */
	bool (*is_cores)(DefElem *option);
};

/* table.c */
extern const ScOptionDef sc_option_defs[];
extern const int sc_option_count;

/* types.c; each is named for the C type or the option that it reads */
extern const ScOptionType sc_bool_option;
extern const ScOptionType sc_choice_option; /* an enum */
extern const ScOptionType sc_switch_option; /* two words, for false and true */
extern const ScOptionType sc_string_option;
extern const ScOptionType sc_strings_option; /* a List of String nodes */
extern const ScOptionType sc_int_option;
extern const ScOptionType sc_limit_option;	 /* a positive int64 */
extern const ScOptionType sc_size_option;	 /* the same, in bytes or a unit */
extern const ScOptionType sc_columns_option; /* ScColumnNames */
extern const ScOptionType sc_encoding_option;
extern const ScOptionType sc_header_option;
extern const ScOptionType sc_newline_option;
extern const ScOptionType sc_parallel_option;
extern const ScOptionType sc_unread_option; /* only its presence matters */

/* types.c: an option's value as a string, empty if it has none. */
extern const char *sc_option_word(DefElem *option);

/* checks.c: raise an error unless the options go together. */
extern void sc_options_check_together(const ScOptions *options);

#endif /* SC_OPTIONS_TABLE_H */
