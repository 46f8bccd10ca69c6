name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        postgres: [15, 16, 17, 18, 19]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      PG_CONFIG: /usr/lib/postgresql/${{ matrix.postgres }}/bin/pg_config
    steps:
      - uses: actions/checkout@v4
      - name: Add the PostgreSQL project's package repository
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq postgresql-common
          sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y -v ${{ matrix.postgres }}
      - run: scripts/install-deps test libpostgresql-jdbc-java
      # Extensions are packaged some time after a server is, and their tests skip without them.
      - run: scripts/install-deps test postgresql-${{ matrix.postgres }}-{pgaudit,pgvector}
        if: matrix.postgres != 19
      - run: scripts/test
      - run: scripts/test server --preload=pg_stat_statements -m 'hooks and not once'
        if: matrix.postgres == 15 || matrix.postgres == 19
      - run: scripts/test install
      - run: scripts/test asan
        if: matrix.postgres == 18

  # The formatter's and the linters' verdicts depend on their versions, which are Debian 12's.
  lint-and-package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: scripts/lint
      - run: scripts/build-deb
