pglz_encode_test_SOURCES = src/toast/pglz_encode.c
pglz_encode_test_LIBS = $(float_print_test_LIBS)
