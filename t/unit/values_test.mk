FLOAT_SOURCES = $(addprefix src/value/,decimal.c float_parse.c float_print.c powers.c separators.c)

values_test_SOURCES = t/unit/value_reference.c $(FLOAT_SOURCES) \
	$(addprefix src/value/,boolean.c hex.c integer.c numeric.c text.c)
values_test_VARIANTS = asan arm manual
