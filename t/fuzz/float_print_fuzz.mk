float_print_fuzz_SOURCES = $(float_print_test_SOURCES)
float_print_fuzz_LIBS = $(float_print_test_LIBS)
