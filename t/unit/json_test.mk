JSON_CHECK_SOURCES = t/unit/json_check.c src/syntax/jsonl/walk.c $(wildcard src/kernel/*.c) \
	$(addprefix src/value/,json_escape.c json_scan.c jsonb_parse.c jsonb_print.c) \
	$(addprefix src/value/,decimal.c numeric.c separators.c)

json_test_SOURCES = $(JSON_CHECK_SOURCES)
json_test_CFLAGS = -Wno-psabi -DKERNEL_COMPACT
json_test_VARIANTS = asan arm
