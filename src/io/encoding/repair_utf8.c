/*-------------------------------------------------------------------------
 *
 * repair_utf8.c
 *	  The layer that replaces what is not UTF-8.
 *
 * UTF-8 that needs no conversion normally passes through no layer at all,
 * because the reader validates it where it lies.  Replacing a byte changes the
 * length of the text, so invalid_bytes 'replace' needs this one.
 *
 *-------------------------------------------------------------------------
 */
#include "io/encoding/repair_utf8.h"

#include "io/encoding/utf16.h"

#define LONGEST_CHARACTER 4

static size_t
bad_length(ScRecoder *recoder, const char *bytes, size_t len)
{
	const ScUtf8Repairer *self = (ScUtf8Repairer *) recoder;

	if (bytes[0] == '\0')
		return 1;
	if (len < LONGEST_CHARACTER && !recoder->ended)
		return 0;
	if (self->kernel->validate_utf8(bytes, sc_min(len, LONGEST_CHARACTER)) > 0)
		return 0;
	if (self->from_utf16 && sc_utf16_stray_surrogate(bytes, len) != 0)
		return SC_SURROGATE_UTF8_SIZE;
	return 1;
}

static size_t
repair_step(ScRecoder *recoder, char *dest, size_t room)
{
	const ScUtf8Repairer *self = (ScUtf8Repairer *) recoder;
	ScReadBuffer *input = &recoder->input;
	size_t len = self->kernel->validate_utf8(input->next,
											 sc_min(input->len, room));

	if (len == 0)
		return sc_bad_chars_take(recoder, self->policy, bad_length, 0, dest);
	memcpy(dest, input->next, len);
	sc_read_buffer_skip(input, len);
	return len;
}

void
sc_utf8_repairer_init(ScUtf8Repairer *repairer, ScStream *upstream,
					  ScBadCharPolicy *policy, bool from_utf16)
{
	sc_assert(policy->replacement != NULL);
	sc_recoder_init(&repairer->recoder, upstream, repair_step);
	repairer->kernel = sc_kernel_best();
	repairer->policy = policy;
	repairer->from_utf16 = from_utf16;
}
