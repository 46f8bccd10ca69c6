/*-------------------------------------------------------------------------
 *
 * wording.h
 *	  Telling the name of a column of text from its values.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_WORDING_H
#define SC_SNIFF_WORDING_H

#include "nodes/pg_list.h"

typedef enum ScWording
{
	SC_WORDED_AS_EITHER,
	SC_WORDED_AS_NAME,
	SC_WORDED_AS_VALUE
} ScWording;

/* Judge the first field of a column by some of the others, none of them empty.
 */
extern ScWording sc_judge_wording(const char *first, List *others);

#endif /* SC_SNIFF_WORDING_H */
