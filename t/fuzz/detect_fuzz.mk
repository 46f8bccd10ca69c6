detect_fuzz_SOURCES = $(detect_test_SOURCES)
