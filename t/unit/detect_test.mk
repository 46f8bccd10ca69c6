detect_test_SOURCES = t/unit/detect_reference.c src/format/detect.c
