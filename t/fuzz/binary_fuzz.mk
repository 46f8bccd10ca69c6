binary_fuzz_SOURCES = $(CHUNKER_SOURCES) src/syntax/tuple.c \
	$(addprefix src/syntax/binary/,build.c splitter.c)
binary_fuzz_CFLAGS = -isystem $(shell $(PG_CONFIG) --includedir-server)
binary_fuzz_LIBS = $(decompress_test_LIBS)
