kernel_fuzz_SOURCES = $(KERNEL_CHECK_SOURCES)
# Tracing comparisons of masks is slow, and tells the fuzzer nothing about bytes.
kernel_fuzz_CFLAGS = -Wno-psabi -fno-sanitize-coverage=trace-cmp
