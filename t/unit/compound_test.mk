compound_test_SOURCES = t/unit/compound_reference.c src/value/array_parse.c \
	src/value/array_print.c src/value/number/decimal.c src/value/enum.c \
	src/value/number/float_parse.c src/value/number/float_print.c src/value/inet.c \
	src/value/number/integer.c src/value/datetime/interval_parse.c \
	src/value/datetime/interval_print.c src/value/pgvector.c src/value/number/powers.c \
	src/value/number/separators.c src/value/text.c
compound_test_VARIANTS = asan arm
