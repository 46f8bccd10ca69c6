/*-------------------------------------------------------------------------
 *
 * mask.h
 *	  Making an unusual dialect look like one that the scanners know.
 *
 * Rare options should neither slow the kernels nor need their own scanner.
 * So the scanners get a copy of the text, of the same length, in which all
 * that must not count is blanked out and every line ends in LF.  Here it is
 * for backslash_escapes and newline '|~', with $ for LF and _ for a blank:
 *
 *     text     1,a\,b$c|~2,d|~
 *     masked   1,a__b_c_$2,d_$
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_MASK_H
#define SC_SYNTAX_DELIMITED_MASK_H

#include "syntax/batch.h"

typedef struct ScMaskRules
{
	ScText newline;		/* its length is zero for the usual line endings */
	ScText comment;		/* likewise if there are no comments */
	bool hides_escapes; /* must what a backslash protects be hidden? */
	bool text_format;	/* or do the scanners see to backslashes? */
} ScMaskRules;

static inline bool
sc_needs_mask(const ScMaskRules *rules)
{
	return rules->newline.len > 0 || rules->comment.len > 0 ||
		   rules->hides_escapes;
}

/*
 * Write masked[from .. text.len) for the same bytes of the text.  Returns how
 * far that is final, which is where the next call must resume.  It falls short
 * of the end only if it takes more input to tell, and "at_end" is false.
 */
extern size_t sc_mask(const ScMaskRules *rules, ScText text, size_t from,
					  bool at_end, char *masked);

/*
 * The byte at *from is in a comment.  Mask the rest of that, up to "limit" at
 * most, and advance *from.  Returns whether the line's end has been reached.
 */
extern bool sc_mask_comment(const ScMaskRules *rules, ScText text,
							size_t *from, size_t limit, char *masked);

#endif /* SC_SYNTAX_DELIMITED_MASK_H */
