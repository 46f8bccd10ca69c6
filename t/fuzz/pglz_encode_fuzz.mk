pglz_encode_fuzz_SOURCES = $(pglz_encode_test_SOURCES)
pglz_encode_fuzz_LIBS = $(pglz_encode_test_LIBS)
