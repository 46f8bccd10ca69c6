-- Tables of the types whose own functions do the most work for a value.
-- Run with: psql -v scale=1 -f type-workloads.sql   (it adds to schema "workload")

CREATE SCHEMA IF NOT EXISTS workload;
SET search_path = workload;
DO 'BEGIN PERFORM setseed(0.75); END';

-- A word of uneven frequency.
CREATE FUNCTION word() RETURNS text LANGUAGE sql VOLATILE AS $$
    SELECT substr(translate(md5(w::text), '0123456789', 'etaoinshru'), 1, 2 + w % 8)
    FROM (SELECT exp(random() * 8)::int AS w) x $$;

-- Search terms of 10 to 50 words.
CREATE UNLOGGED TABLE tsvectors AS
SELECT n AS id, (SELECT to_tsvector('simple', string_agg(word(), ' ')) FROM generate_series(1, 10 + n % 40)) AS terms
FROM generate_series(1, 100000 * :scale) n;

-- Bookings.  A tenth of them have no end yet.
CREATE UNLOGGED TABLE ranges AS
SELECT n AS id, int4range(n % 5000, n % 5000 + days) AS seats,
       numrange(price, price + days) AS price, daterange(start::date, start::date + days) AS stay,
       tstzrange(start, CASE WHEN n % 10 > 0 THEN start + days * interval '1 hour' END) AS held
FROM (SELECT n, 1 + (random() * 20)::int AS days, (random() * 500)::numeric(6,2) AS price,
             date_trunc('second', timestamptz '2024-01-01 00:00+00' + random() * interval '365 days') AS start
      FROM generate_series(1, 400000 * :scale) n) x;

-- Accounts, whose names and addresses ignore case.
CREATE EXTENSION IF NOT EXISTS citext;
CREATE UNLOGGED TABLE citexts AS
SELECT n AS id, (word() || n)::citext AS login, initcap(word() || ' ' || word())::citext AS name,
       (word() || '.' || word() || '@' || word() || '.example')::citext AS email
FROM generate_series(1, 500000 * :scale) n;

-- Embeddings of 384 dimensions, if the server has a pgvector with halfvec.
SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector'
               AND string_to_array(default_version, '.')::int[] >= '{0,7}') AS has_halfvec \gset
\if :has_halfvec
CREATE EXTENSION IF NOT EXISTS vector;
CREATE UNLOGGED TABLE halfvecs AS
SELECT n AS id, ARRAY(SELECT (random() + random() - 1) / 8 FROM generate_series(1, 384 + n * 0))::halfvec(384) AS embedding
FROM generate_series(1, 15000 * :scale) n;
\endif

RESET search_path;
SELECT format('VACUUM (FREEZE) %s', oid::regclass) FROM pg_class
WHERE relnamespace = 'workload'::regnamespace AND relkind = 'r' \gexec
