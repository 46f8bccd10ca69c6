write_queue_test_SOURCES = src/export/write_queue.c src/io/codec.c src/thread/pool.c \
	src/kernel/portable.c $(wildcard src/syntax/delimited/print*.c)
write_queue_test_LIBS = -llz4 -lzstd -lz
write_queue_test_VARIANTS = asan tsan
