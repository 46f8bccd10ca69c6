pglz_fuzz_SOURCES = src/format/print_stored.c
pglz_fuzz_LIBS = -llz4
