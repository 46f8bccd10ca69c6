-- Tables as applications keep them: logged, with keys, indexes, documents and long text.
-- Run with: psql -v scale=1 -f live-workloads.sql   (it adds to schema "workload")
--
-- workload.shapes lists the ways to load workload.sales.  CALL workload.set_up('everything') makes
-- the logged table "target" in that shape.  Then checkpoint, and time a load of the rows it lacks.

CREATE SCHEMA IF NOT EXISTS workload;
SET search_path = workload;
SET default_toast_compression = pglz;
DO 'BEGIN PERFORM setseed(0.5); END';

CREATE TABLE customers (id int PRIMARY KEY);
INSERT INTO customers SELECT generate_series(1, 50000 * :scale);
CREATE TABLE products (id int PRIMARY KEY);
INSERT INTO products SELECT generate_series(1, 2000);
CREATE UNLOGGED TABLE sales AS
SELECT n::int8 AS id, md5(n::text)::uuid AS ref,
       1 + (random() * (50000 * :scale - 1))::int AS customer, 1 + (random() * 1999)::int AS product,
       (random() * 1000)::numeric(10,2) AS amount,
       timestamptz '2026-01-01 00:00+00' + n * interval '3 s' + random() * interval '1 min' AS placed,
       'user' || (random() * 1e6)::int || '@example.com' AS email,
       substr(md5(random()::text), 1, 5 + (random() * 25)::int) AS note
FROM generate_series(1, 1000000 * :scale) n;

-- A half-full table holds the sales up to this id.
CREATE FUNCTION half() RETURNS int8 IMMUTABLE RETURN 500000 * :scale;

CREATE TABLE shapes AS
WITH part (pk, indexes, keys, invoices) AS (VALUES (
    'ALTER TABLE target ADD PRIMARY KEY (id);',
    'CREATE INDEX ON target (customer); CREATE INDEX ON target (placed);',
    'ALTER TABLE target ADD FOREIGN KEY (customer) REFERENCES workload.customers,
                        ADD FOREIGN KEY (product) REFERENCES workload.products;',
    'CREATE TABLE IF NOT EXISTS workload.invoices AS SELECT ref FROM workload.sales;
     CREATE UNIQUE INDEX IF NOT EXISTS invoices_ref ON workload.invoices (ref);
     ALTER TABLE target ADD FOREIGN KEY (ref) REFERENCES workload.invoices (ref);'))
SELECT shape.* FROM part, LATERAL (VALUES
    ('no_index',      true,  ''),
    ('rising_key',    true,  pk),
    ('random_key',    true,  'ALTER TABLE target ADD PRIMARY KEY (ref);'),
    ('text_index',    true,  'CREATE INDEX ON target (email);'),
    ('three_indexes', true,  pk || indexes),
    ('foreign_keys',  true,  pk || keys),
    ('distinct_keys', true,  pk || invoices),
    ('everything',    true,  pk || indexes || keys),
    ('first_load',    false, pk || indexes || keys)) shape (name, half_full, ddl);

-- The settings only shorten the preparation.  They end with the call.
CREATE PROCEDURE set_up(shape_name text) LANGUAGE plpgsql
SET maintenance_work_mem = '1GB' SET work_mem = '256MB' SET max_parallel_maintenance_workers = 0
AS $$
DECLARE
    shape workload.shapes;
BEGIN
    SELECT * INTO STRICT shape FROM workload.shapes WHERE name = shape_name;
    DROP TABLE IF EXISTS target;
    CREATE TABLE target AS
        SELECT * FROM workload.sales WHERE shape.half_full AND id <= workload.half();
    EXECUTE shape.ddl;
END $$;

-- The trigger that keeps a row's time of change.
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN NEW.changed := now(); RETURN NEW; END $$;

-- Words of uneven frequency, so that text compresses about as prose does.
CREATE FUNCTION words(n int) RETURNS text LANGUAGE sql VOLATILE AS $$
    SELECT string_agg(substr(translate(md5(w::text), '0123456789', 'etaoinshru'), 1, 2 + w % 8), ' ')
    FROM (SELECT exp(random() * 8)::int AS w FROM generate_series(1, n)) x $$;

CREATE TYPE state AS ENUM ('new', 'paid', 'shipped', 'returned', 'cancelled');

-- Application events: a nested document of about 400 bytes.
CREATE UNLOGGED TABLE documents AS
SELECT n::int8 AS id, jsonb_build_object(
    'type', words(1), 'at', 1767225600 + n, 'ok', random() < 0.9, 'parent', NULL,
    'user', jsonb_build_object('id', (random() * 1e6)::int, 'name', words(2), 'city', (ARRAY['Zürich', 'Lyon', '東京'])[1 + n % 3]),
    'items', (SELECT jsonb_agg(jsonb_build_object('sku', words(1), 'count', 1 + (random() * 9)::int,
                                                  'price', (random() * 100)::numeric(6,2)))
              FROM generate_series(0, n % 5)),
    'text', words(5 + n % 20) || CASE WHEN n % 7 = 0 THEN E' "quoted"\n' ELSE '' END) AS body
FROM generate_series(1, 150000 * :scale) n;

-- The other types that schemas commonly hold.
CREATE UNLOGGED TABLE mixed AS
SELECT n AS id, (enum_range(NULL::state))[1 + (random() * 4)::int] AS state,
       string_to_array(words(1 + n % 5), ' ') AS tags,
       ARRAY(SELECT (random() * 1e5)::int FROM generate_series(0, n % 8)) AS related,
       ARRAY(SELECT random()::float4 FROM generate_series(1, 8 + n * 0)) AS weights,
       '10.0.0.0'::inet + (random() * 1e7)::int AS address,
       date_trunc('second', random() * interval '3 days') AS took
FROM generate_series(1, 300000 * :scale) n;

-- Values of 2 to 20 kB, which TOAST compresses and mostly moves out of line.
CREATE UNLOGGED TABLE articles AS
SELECT n AS id, words(6) AS title, words(300 + (random() * 2700)::int + n * 0) AS body
FROM generate_series(1, 4000 * :scale) n;

RESET search_path;
SELECT format('VACUUM (FREEZE, ANALYZE) %s', oid::regclass) FROM pg_class
WHERE relnamespace = 'workload'::regnamespace AND relkind = 'r' \gexec
