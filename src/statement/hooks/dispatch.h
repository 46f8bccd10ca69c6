/*-------------------------------------------------------------------------
 *
 * dispatch.h
 *	  The hooks through which a COPY reaches us.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_HOOKS_DISPATCH_H
#define SC_STATEMENT_HOOKS_DISPATCH_H

extern void sc_dispatch_init(void);

/* Will every COPY in this connection be left to the hooks beneath ours? */
extern bool sc_dispatch_is_blocked(void);

#endif /* SC_STATEMENT_HOOKS_DISPATCH_H */
