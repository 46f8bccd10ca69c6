decompress_test_SOURCES = t/unit/streams.c src/io/compress/codec.c \
	src/io/compress/decompress.c src/io/stream/read_buffer.c src/io/stream/magic.c \
	src/io/encoding/recode.c src/io/encoding/utf16.c
decompress_test_LIBS = -llz4 -lzstd -lz
