compound_test_SOURCES = t/unit/compound_reference.c $(addprefix src/value/,\
	array_parse.c array_print.c decimal.c enum.c float_parse.c float_print.c inet.c integer.c \
	interval_parse.c interval_print.c pgvector.c powers.c separators.c text.c)
compound_test_VARIANTS = asan arm
