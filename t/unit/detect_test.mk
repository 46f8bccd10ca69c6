detect_test_SOURCES = t/unit/detect_reference.c src/syntax/delimited/detect.c
