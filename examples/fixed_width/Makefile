MODULES = fixed_width
EXTENSION = fixed_width
DATA = fixed_width--1.0.sql
PGFILEDESC = "fixed_width - a COPY format for files with columns of fixed widths"

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
