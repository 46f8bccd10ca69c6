-- simd_binary has the bytes of built-in binary COPY.  A script cannot hold those, so here
-- they are written in hex, and read by simdcopy_read().
CREATE TABLE item (id int, name text);
CREATE FUNCTION file(rows text) RETURNS bytea LANGUAGE sql
    RETURN '\x5047434f50590aff0d0a00 00000000 00000000'::bytea || decode(rows, 'hex');

-- A row is a count of fields, and then each one's length and bytes
SELECT * FROM simdcopy_read(NULL::item, file('
    0002  00000004 00000001  00000003 6f6e65
    0002  00000004 00000002  ffffffff
    ffff'), 'format simd_binary');
SELECT slow_values FROM simdcopy_last_copy();

-- Errors are those of built-in COPY
SELECT * FROM simdcopy_read(NULL::item, '1,one'::bytea, 'format simd_binary');
SELECT * FROM simdcopy_read(NULL::item, file('0001  00000004 00000001'), 'format simd_binary');
SELECT * FROM simdcopy_read(NULL::item, file('0002  00000004 0000'), 'format simd_binary');
SELECT * FROM simdcopy_read(NULL::item, file('0002  00000005 0000000001'), 'format simd_binary');
SELECT * FROM simdcopy_read(NULL::item, file('ffff 00'), 'format simd_binary');

-- A row with a bad value can be set aside
SELECT * FROM simdcopy_read(NULL::item, file('
    0002  00000002 0001      00000001 61
    0002  00000004 00000002  00000001 62'), 'format simd_binary, rejects_table bad_items');
SELECT line, column_name, message, raw FROM bad_items;

-- Options for text are refused
COPY item TO STDOUT (FORMAT simd_binary, DELIMITER ',');
COPY item TO STDOUT (FORMAT simd_binary, date_format 'DD/MM/YYYY');

DROP TABLE item, bad_items;
DROP FUNCTION file;
