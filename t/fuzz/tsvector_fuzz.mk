tsvector_fuzz_SOURCES = $(compound_test_SOURCES)
