MODULES = simdcopy_plugin

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

vpath %.c $(srcdir)
