PG_CONFIG ?= pg_config

float_print_test_SOURCES = $(FLOAT_SOURCES)
float_print_test_LIBS = $(addprefix -L,$(shell $(PG_CONFIG) --pkglibdir --libdir)) -lpgcommon -lpgport
float_print_test_VARIANTS = asan manual
