PG_CONFIG ?= pg_config
CHUNKER_SOURCES = $(addprefix src/syntax/,batch.c chunker.c delimited/line.c delimited/mask.c \
	delimited/splitter.c) $(wildcard src/kernel/*.c) $(decompress_test_SOURCES)
pipeline_test_SOURCES = $(CHUNKER_SOURCES) src/read/pipeline.c src/syntax/tuple.c \
	src/syntax/delimited/build.c src/syntax/delimited/unescape.c src/io/stream/ring.c \
	src/thread/pool.c src/value/number/integer.c
pipeline_test_CFLAGS = -isystem $(shell $(PG_CONFIG) --includedir-server)
pipeline_test_LIBS = $(decompress_test_LIBS)
pipeline_test_VARIANTS = tsan
