JSON_CHECK_SOURCES = t/unit/json_check.c src/syntax/jsonl/walk.c $(wildcard src/kernel/*.c) \
	src/value/json/escape.c src/value/json/scan.c src/value/json/jsonb_parse.c \
	src/value/json/jsonb_print.c src/value/number/decimal.c src/value/number/numeric.c \
	src/value/number/separators.c

json_test_SOURCES = $(JSON_CHECK_SOURCES)
json_test_CFLAGS = -Wno-psabi -DKERNEL_COMPACT
json_test_VARIANTS = asan arm
