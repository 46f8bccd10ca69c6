compound_test_SOURCES = $(FLOAT_SOURCES) \
	$(addprefix t/unit/,compound_reference.c range_reference.c tsvector_reference.c \
		value_contract.c) \
	$(addprefix src/value/,array_parse.c array_print.c enum.c inet.c pgvector.c range.c text.c \
		tsvector_parse.c tsvector_print.c number/integer.c number/numeric.c \
		datetime/interval_parse.c datetime/interval_print.c)
compound_test_VARIANTS = asan arm
