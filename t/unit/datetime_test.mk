datetime_test_SOURCES = t/unit/datetime_reference.c t/unit/pattern_reference.c \
	$(addprefix src/value/,datetime_parse.c datetime_print.c pattern.c pattern_match.c)
datetime_test_VARIANTS = asan arm
