detect_test_SOURCES = t/unit/detect_reference.c $(addprefix src/syntax/delimited/,detect.c line.c)
