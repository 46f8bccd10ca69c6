/*-------------------------------------------------------------------------
 *
 * autoload.c
 *	  Getting the library loaded into every connection to a database.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "statement/autoload.h"

void
sc_autoload_init(void)
{
}
