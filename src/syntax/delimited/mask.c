/*-------------------------------------------------------------------------
 *
 * mask.c
 *	  Making an unusual dialect look like one that the scanners know.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/delimited/mask.h"

#include "syntax/delimited/line.h"

/* No delimiter or quote can be this, and the scanners take it for data. */
#define BLANKED '\0'

static bool
has_newline_at(const ScMaskRules *rules, ScText text, size_t at)
{
	return text.len - at >= rules->newline.len &&
		   memcmp(text.data + at, rules->newline.data, rules->newline.len) ==
			   0;
}

static void
mask_newline(const ScMaskRules *rules, char *masked)
{
	memset(masked, BLANKED, rules->newline.len - 1);
	masked[rules->newline.len - 1] = '\n';
}

/* Mask the backslash at "at" and the byte after it.  Returns their length. */
static size_t
mask_escape(const ScMaskRules *rules, ScText text, size_t at, char *masked)
{
	size_t len = sc_min(2, text.len - at);

	if (rules->hides_escapes)
		memset(masked + at, BLANKED, len);
	return len;
}

size_t
sc_mask(const ScMaskRules *rules, ScText text, size_t from, bool at_end,
		char *masked)
{
	bool own_newline = rules->newline.len > 0;
	bool escapes = rules->hides_escapes || (rules->text_format && own_newline);
	size_t at = from;

	memcpy(masked + from, text.data + from, text.len - from);
	while ((own_newline || escapes) && at < text.len)
	{
		size_t left = text.len - at;
		char c = text.data[at];

		if (escapes && c == '\\')
		{
			if (!at_end && left <= sc_max(rules->newline.len, 1))
				return at;
			at += mask_escape(rules, text, at, masked);
		}
		else if (!own_newline)
		{
			const char *next = memchr(text.data + at, '\\', left);

			at = next == NULL ? text.len : (size_t) (next - text.data);
		}
		else if (c == rules->newline.data[0] &&
				 has_newline_at(rules, text, at))
		{
			mask_newline(rules, masked + at);
			at += rules->newline.len;
		}
		else if (!at_end && left < rules->newline.len &&
				 memcmp(text.data + at, rules->newline.data, left) == 0)
			return at;
		else if (sc_is_line_break(c))
			masked[at++] = BLANKED;
		else
			at++;
	}
	return text.len;
}

/* A backslash protects nothing in a comment, so the ending is masked anew. */
bool
sc_mask_comment(const ScMaskRules *rules, ScText text, size_t *from,
				size_t limit, char *masked)
{
	for (; *from < limit; (*from)++)
	{
		if (rules->newline.len > 0 && has_newline_at(rules, text, *from))
		{
			mask_newline(rules, masked + *from);
			return true;
		}
		if (rules->newline.len == 0 && sc_is_line_break(text.data[*from]))
		{
			masked[*from] = text.data[*from];
			return true;
		}
		masked[*from] = BLANKED;
	}
	return false;
}
