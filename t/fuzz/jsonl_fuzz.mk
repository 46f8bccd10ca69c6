jsonl_fuzz_SOURCES = $(addprefix src/syntax/,batch.c chunker.c tuple.c jsonl/build.c \
	jsonl/extent.c jsonl/splitter.c) $(filter src/%,$(JSON_CHECK_SOURCES)) \
	$(decompress_test_SOURCES) src/value/array_parse.c src/value/number/integer.c src/value/text.c
jsonl_fuzz_CFLAGS = -Wno-psabi $(pipeline_test_CFLAGS)
jsonl_fuzz_LIBS = $(decompress_test_LIBS)
