EXTENSION = simdcopy
MODULE_big = simdcopy
DATA = simdcopy--1.0.sql simdcopy--1.0--1.1.sql simdcopy--1.1--1.2.sql
HEADERS = src/format_api.h src/format_compat.h
PGFILEDESC = "simdcopy - COPY formats on vector instructions"

# "make -f" builds in any other directory.
here := $(dir $(firstword $(MAKEFILE_LIST)))
SOURCES = $(patsubst $(here)%,%,$(sort $(wildcard $(addprefix $(here),*.c src/*/*.c src/*/*/*.c src/*/*/*/*.c))))
OBJS = $(SOURCES:.c=.o)

# PostgreSQL 15 leaves PGDLLEXPORT empty, which would hide every symbol.
PG_CPPFLAGS = -I$(here)src -DPGDLLEXPORT='__attribute__((visibility("default")))'
PG_CFLAGS = -pthread -fvisibility=hidden -MMD -MP
SHLIB_LINK = -pthread -llz4 -lzstd -lz
EXTRA_CLEAN = $(OBJS:.o=.d)

REGRESS = $(basename $(notdir $(sort $(wildcard $(here)sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --no-locale --load-extension=simdcopy

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error no PGXS found: install the server's development files, or set PG_CONFIG)
endif
include $(PGXS)

ifeq ($(filter 15 16 17 18 19,$(MAJORVERSION)),)
$(error simdcopy supports PostgreSQL 15 to 19, but $(PG_CONFIG) belongs to $(MAJORVERSION))
endif

# Under -Og, gcc cannot inline the callbacks that our loops are given, and fails.
override CFLAGS := $(subst -Og,-O1,$(CFLAGS))

# Take only sources from the source tree: its objects may be another server's.
srcdir := $(here:/=)
override VPATH =
vpath %.c $(here)
vpath %.control $(here)

object_dirs = $(filter-out ./,$(sort $(dir $(OBJS))))
$(OBJS) $(OBJS:.o=.bc): | $(object_dirs)
$(object_dirs):
	$(MKDIR_P) $@

-include $(OBJS:.o=.d)

# The source archive, of the last commit.  PGXN takes the zip file.
release = simdcopy-$(shell sed -n 's/^\t"version": "\(.*\)",/\1/p' $(here)META.json)
dist:
	for type in tar.gz zip; do \
		git -C $(here) archive --prefix=$(release)/ -o "$(CURDIR)/$(release).$$type" HEAD || exit; \
	done
.PHONY: dist
