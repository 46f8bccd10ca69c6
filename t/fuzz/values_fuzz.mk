values_fuzz_SOURCES = $(values_test_SOURCES)
