/*-------------------------------------------------------------------------
 *
 * enum_bind.h
 *	  The part of bind.h that concerns enums.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_ENUM_BIND_H
#define SC_VALUE_ENUM_BIND_H

#include "value/base/settings.h"

/*
 * Set the state, slack and alphabet of "type" for an enum.  The labels are
 * copied once for all the columns that share the settings.  Returns false if
 * the type is not an enum.
 */
extern bool sc_enum_prepare(ScValueType *type, Oid basetype,
							ScValueSettings *settings);

/* Has a label been renamed or removed since it was copied? */
extern bool sc_enum_labels_stale(const ScValueSettings *settings);

#endif /* SC_VALUE_ENUM_BIND_H */
