export_queue_test_SOURCES = src/export/queue.c src/export/queue_tuples.c \
	src/io/compress/codec.c src/io/compress/compress.c src/thread/pool.c src/kernel/portable.c \
	src/toast/pglz_decode.c src/syntax/print.c src/syntax/delimited/print_rows.c \
	src/syntax/delimited/print_field.c
export_queue_test_LIBS = -llz4 -lzstd -lz
export_queue_test_VARIANTS = asan tsan
