MODULES = simdcopy_watch

PG_CONFIG ?= pg_config
include $(shell $(PG_CONFIG) --pgxs)
