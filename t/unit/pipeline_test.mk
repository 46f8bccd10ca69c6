PG_CONFIG ?= pg_config
CHUNKER_SOURCES = $(addprefix src/format/,batch.c chunker.c line.c) $(wildcard src/kernel/*.c) \
	$(decompress_test_SOURCES)
pipeline_test_SOURCES = $(CHUNKER_SOURCES) src/format/pipeline.c src/format/tuple.c \
	src/io/relay.c src/thread/crew.c src/value/integer.c
pipeline_test_CFLAGS = -isystem $(shell $(PG_CONFIG) --includedir-server)
pipeline_test_LIBS = $(decompress_test_LIBS)
pipeline_test_VARIANTS = tsan
