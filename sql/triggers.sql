--
-- Triggers and defaults see what they would see under built-in COPY
--
CREATE TABLE item (id int PRIMARY KEY, name text, seen bigint, key uuid DEFAULT gen_random_uuid());

-- Neither this trigger nor the default can see the table, so rows go in batches
CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.name IS NULL THEN
    RETURN NULL;
  END IF;
  NEW.name := initcap(NEW.name);
  RETURN NEW;
END $$;
CREATE TRIGGER tidy BEFORE INSERT ON item FOR EACH ROW EXECUTE FUNCTION tidy();
COPY item (id, name) FROM stdin (FORMAT simd_csv);
1,bolt
2,
3,nut
\.
SELECT insert_method, rows, skipped FROM simdcopy_last_copy();

-- A trigger that does look finds all the rows that came before
CREATE FUNCTION take_stock() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.name = 'count' THEN
    NEW.seen := (SELECT count(*) FROM item);
  END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER take_stock BEFORE INSERT ON item FOR EACH ROW EXECUTE FUNCTION take_stock();
COPY item (id, name) FROM stdin (FORMAT simd_csv);
4,screw
5,washer
6,count
7,nail
\.
SELECT insert_method FROM simdcopy_last_copy();
SELECT id, name, seen FROM item ORDER BY id;
SELECT count(DISTINCT key) FROM item;

-- So does a default, for which rows go in one by one
CREATE FUNCTION items() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM item';
ALTER TABLE item ALTER seen SET DEFAULT items();
COPY item (id, name) FROM stdin (FORMAT simd_csv);
8,rivet
9,pin
\.
SELECT insert_method FROM simdcopy_last_copy();
SELECT id, seen FROM item WHERE id > 7 ORDER BY id;

-- A transition table has the rows of all partitions, in the order of the input
CREATE TABLE reading (id int, place text) PARTITION BY LIST (place);
CREATE TABLE north PARTITION OF reading FOR VALUES IN ('north');
CREATE TABLE south PARTITION OF reading FOR VALUES IN ('south');
CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'added: %', (SELECT string_agg(added::text, ' ') FROM added);
  RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER INSERT ON reading REFERENCING NEW TABLE AS added
  FOR EACH STATEMENT EXECUTE FUNCTION announce();
COPY reading FROM stdin (FORMAT simd_csv);
1,north
2,south
3,north
\.
SELECT insert_method FROM simdcopy_last_copy();

-- A statement's trigger fires even if there are no rows
COPY reading FROM stdin (FORMAT simd_csv);
\.

DROP TABLE item, reading;
DROP FUNCTION tidy, take_stock, items, announce;
