json_fuzz_SOURCES = $(JSON_CHECK_SOURCES)
json_fuzz_CFLAGS = -Wno-psabi
