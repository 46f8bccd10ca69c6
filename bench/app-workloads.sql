-- Tables as application frameworks make them: generated keys, triggers, and indexes that are not
-- B-trees.  Run with: psql -v scale=1 -f app-workloads.sql   (after live-workloads.sql)
--
-- CALL workload.set_up_app('gist') makes the logged table "target" in that shape, and inserts the
-- first half of its source.  Then checkpoint, and time a load of the other half.

CREATE EXTENSION IF NOT EXISTS pg_trgm;
SET search_path = workload;
DO 'BEGIN PERFORM setseed(0.25); END';

CREATE UNLOGGED TABLE app_sales AS SELECT * FROM sales WHERE id <= 400000 * :scale;

CREATE UNLOGGED TABLE app_documents AS SELECT * FROM documents WHERE id <= 100000 * :scale;

CREATE UNLOGGED TABLE posts AS
SELECT n::int8 AS id, words(3 + n % 6) AS title, string_to_array(words(1 + n % 5), ' ') AS tags,
       to_tsvector('simple', words(10 + n % 40)) AS terms
FROM generate_series(1, 100000 * :scale) n;

CREATE UNLOGGED TABLE places AS
SELECT n::int8 AS id, point(random() * 360 - 180, random() * 180 - 90) AS at, words(2) AS name
FROM generate_series(1, 300000 * :scale) n;

CREATE FUNCTION count_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN PERFORM set_config('app.added', count(*)::text, false) FROM added; RETURN NULL; END $$;

CREATE TABLE app_shapes AS
WITH part (keys) AS (VALUES (
    'ALTER TABLE target ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer) REFERENCES workload.customers,
                        ADD FOREIGN KEY (product) REFERENCES workload.products;
     CREATE INDEX ON target (customer); CREATE INDEX ON target (email);'))
SELECT shape.* FROM part, LATERAL (VALUES
    ('generated_key',
     'CREATE TABLE target (id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
          created timestamptz DEFAULT clock_timestamp(), customer int, product int,
          amount numeric(10,2), placed timestamptz, email text, note text);
      CREATE INDEX ON target (customer);'),
    ('before_trigger',
     'CREATE TABLE target (LIKE workload.app_sales, changed timestamptz);' || keys ||
     'CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON target
          FOR EACH ROW EXECUTE FUNCTION workload.touch();'),
    ('transition_table',
     'CREATE TABLE target (LIKE workload.app_sales) PARTITION BY HASH (id);
      CREATE TABLE target0 PARTITION OF target FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE target1 PARTITION OF target FOR VALUES WITH (MODULUS 2, REMAINDER 1);' || keys ||
     'CREATE TRIGGER counted AFTER INSERT ON target REFERENCING NEW TABLE added
          EXECUTE FUNCTION workload.count_rows();'),
    ('deferrable_key', 'CREATE TABLE target (LIKE workload.app_sales, UNIQUE (ref) DEFERRABLE);'),
    ('brin', 'CREATE TABLE target (LIKE workload.app_sales); CREATE INDEX ON target USING brin (placed);'),
    ('hash', 'CREATE TABLE target (LIKE workload.app_sales); CREATE INDEX ON target USING hash (ref);'),
    ('gin_jsonb', 'CREATE TABLE target (LIKE workload.app_documents, PRIMARY KEY (id));
                   CREATE INDEX ON target USING gin (body);'),
    ('gin_tags', 'CREATE TABLE target (LIKE workload.posts, PRIMARY KEY (id));
                  CREATE INDEX ON target USING gin (tags);'),
    ('gin_terms', 'CREATE TABLE target (LIKE workload.posts, PRIMARY KEY (id));
                   CREATE INDEX ON target USING gin (terms);'),
    ('gin_trigrams', 'CREATE TABLE target (LIKE workload.posts, PRIMARY KEY (id));
                      CREATE INDEX ON target USING gin (title public.gin_trgm_ops);'),
    ('gist', 'CREATE TABLE target (LIKE workload.places, PRIMARY KEY (id));
              CREATE INDEX ON target USING gist (at);')) shape (name, ddl);

-- The setting only shortens the preparation, by firing no trigger.  It ends with the call.
CREATE PROCEDURE set_up_app(shape_name text, source regclass, columns text) LANGUAGE plpgsql
SET session_replication_role = replica
AS $$
BEGIN
    DROP TABLE IF EXISTS target;
    EXECUTE (SELECT ddl FROM workload.app_shapes WHERE name = shape_name);
    EXECUTE format('INSERT INTO target (%s) SELECT %1$s FROM %s WHERE id <= (SELECT max(id) / 2 FROM %2$s)',
                   columns, source);
END $$;

RESET search_path;
SELECT format('VACUUM (FREEZE, ANALYZE) %s', oid::regclass) FROM pg_class
WHERE relnamespace = 'workload'::regnamespace AND relkind = 'r' \gexec
