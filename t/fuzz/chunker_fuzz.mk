chunker_fuzz_SOURCES = $(CHUNKER_SOURCES)
chunker_fuzz_LIBS = $(decompress_test_LIBS)
