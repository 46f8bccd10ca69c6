decompress_fuzz_SOURCES = $(decompress_test_SOURCES)
decompress_fuzz_LIBS = $(decompress_test_LIBS)
