mask_fuzz_SOURCES = $(CHUNKER_SOURCES) src/syntax/delimited/footer.c
mask_fuzz_LIBS = $(decompress_test_LIBS)
