decompress_test_SOURCES = t/unit/streams.c \
	$(patsubst %,src/io/%.c,codec decompress read_buffer magic recode utf16)
decompress_test_LIBS = -llz4 -lzstd -lz
