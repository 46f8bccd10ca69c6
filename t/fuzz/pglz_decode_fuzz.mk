pglz_decode_fuzz_SOURCES = src/toast/pglz_decode.c $(pglz_encode_test_SOURCES)
pglz_decode_fuzz_LIBS = $(pglz_encode_test_LIBS)
