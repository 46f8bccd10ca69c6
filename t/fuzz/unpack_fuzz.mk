unpack_fuzz_SOURCES = src/format/print_stored.c
unpack_fuzz_LIBS = -llz4
