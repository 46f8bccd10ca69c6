utf16_fuzz_SOURCES = $(decompress_test_SOURCES)
utf16_fuzz_LIBS = $(decompress_test_LIBS)
