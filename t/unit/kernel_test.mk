KERNEL_CHECK_SOURCES = $(wildcard src/kernel/*.c) \
	t/unit/kernel_avx512.c t/unit/kernel_check.c t/unit/kernel_reference.c

kernel_test_SOURCES = $(KERNEL_CHECK_SOURCES)
kernel_test_CFLAGS = -Wno-psabi
kernel_test_VARIANTS = asan arm
