FLOAT_SOURCES = src/value/number/decimal.c src/value/number/float_parse.c \
	src/value/number/float_print.c src/value/number/powers.c src/value/number/separators.c

values_test_SOURCES = t/unit/value_reference.c $(FLOAT_SOURCES) src/value/boolean.c \
	src/value/hex.c src/value/number/integer.c src/value/number/numeric.c src/value/text.c
values_test_VARIANTS = asan arm manual
