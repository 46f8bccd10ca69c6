utf16_test_SOURCES = $(decompress_test_SOURCES)
utf16_test_LIBS = $(decompress_test_LIBS)
