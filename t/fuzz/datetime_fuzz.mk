datetime_fuzz_SOURCES = $(datetime_test_SOURCES)
