/*-------------------------------------------------------------------------
 *
 * autoload.h
 *	  Getting the library loaded into every connection to a database.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_HOOKS_AUTOLOAD_H
#define SC_STATEMENT_HOOKS_AUTOLOAD_H

/* Called once, when the library is loaded. */
extern void sc_autoload_init(void);

#endif /* SC_STATEMENT_HOOKS_AUTOLOAD_H */
