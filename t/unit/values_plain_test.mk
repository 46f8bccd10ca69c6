values_plain_test_SOURCES = $(values_test_SOURCES)
values_plain_test_CFLAGS = -DSC_PLAIN_VECTORS
