/*-------------------------------------------------------------------------
 *
 * api.c
 *	  The calls that a format is given when it registers.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "export/writer.h"
#include "format/routine.h"
#include "read/routine.h"

const SimdcopyApi sc_format_api = {
	.from_run = sc_routine_run,
	.get_data = sc_routine_get_data,
	.get_bytes = sc_routine_get_bytes,
	.get_line = sc_routine_get_line,
	.convert_field = sc_routine_convert_field,
	.bad_row = sc_routine_bad_row,
	.point_at_field = sc_routine_point_at_field,

	.to_run = sc_writer_run,
	.out_function = sc_writer_out_function,
	.send_data = sc_writer_send_data,
	.flush = sc_writer_flush,
};
