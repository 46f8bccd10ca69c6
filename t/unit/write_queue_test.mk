write_queue_test_SOURCES = src/format/write_queue.c src/io/codec.c src/thread/crew.c \
	src/kernel/portable.c $(wildcard src/format/print*.c)
write_queue_test_LIBS = -llz4 -lzstd -lz
write_queue_test_VARIANTS = asan tsan
