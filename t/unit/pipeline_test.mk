PG_CONFIG ?= pg_config
CHUNKER_SOURCES = src/syntax/batch.c $(addprefix src/syntax/delimited/,chunker.c line.c) $(wildcard src/kernel/*.c) \
	$(decompress_test_SOURCES)
pipeline_test_SOURCES = $(CHUNKER_SOURCES) src/read/pipeline.c src/syntax/tuple.c \
	src/io/ring.c src/thread/pool.c src/value/integer.c
pipeline_test_CFLAGS = -isystem $(shell $(PG_CONFIG) --includedir-server)
pipeline_test_LIBS = $(decompress_test_LIBS)
pipeline_test_VARIANTS = tsan
