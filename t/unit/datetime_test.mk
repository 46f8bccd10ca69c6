datetime_test_SOURCES = t/unit/datetime_reference.c t/unit/pattern_reference.c \
	src/value/datetime/parse.c src/value/datetime/print.c src/value/datetime/pattern.c \
	src/value/datetime/pattern_match.c
datetime_test_VARIANTS = asan arm
