kernel_fuzz_SOURCES = $(KERNEL_CHECK_SOURCES)
kernel_fuzz_CFLAGS = -Wno-psabi
