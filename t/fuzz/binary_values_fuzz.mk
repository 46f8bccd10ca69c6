binary_values_fuzz_SOURCES = $(json_fuzz_SOURCES) t/unit/value_contract.c \
	$(filter-out %/bind.c,$(wildcard src/value/binary/*.c)) \
	$(addprefix src/value/,inet.c text.c datetime/interval_parse.c)
