EXTENSION = simdcopy
MODULE_big = simdcopy
DATA = simdcopy--1.0.sql
PGFILEDESC = "simdcopy - COPY formats on vector instructions"

here := $(dir $(firstword $(MAKEFILE_LIST)))
SOURCES = simdcopy.c $(patsubst $(here)%,%,$(sort $(wildcard $(here)src/*/*.c)))
OBJS = $(SOURCES:.c=.o)

PG_CPPFLAGS = -I$(here)src
PG_CFLAGS = -pthread -fvisibility=hidden
SHLIB_LINK = -pthread -llz4 -lzstd -lz

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
