"""CREATE EXTENSION is all the set-up, and DROP EXTENSION all the clean-up."""

import psycopg
import pytest

from harness import Session

SETTING = "session_preload_libraries"
NOT_RECOGNIZED = 'COPY format "simd_csv" not recognized'


def works(session):
    """Whether the formats work in this connection."""
    outcome = session.copy_to("(SELECT 1)", "FORMAT simd_csv")
    assert outcome.data == b"1\n" or outcome.error.message == NOT_RECOGNIZED
    return not outcome.error


def autoloads(session, **parameters):
    """Whether they work in a new connection to the same database."""
    with Session(session.cluster, session.dbname, **parameters) as later:
        return works(later)


def stored(session):
    """The database's own settings."""
    return session.value(
        "SELECT (SELECT setconfig FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase"
        "        WHERE datname = current_database() AND setrole = 0)")


def leaves_nothing(session):
    return (stored(session), session.rows("TABLE pg_event_trigger"), autoloads(session)) == (
        None, [], False)


@pytest.fixture
def setting_only(pg_version):
    if pg_version >= 17:
        pytest.skip("this server has login triggers")


@pytest.fixture
def visitor(cluster):
    with Session(cluster) as admin:
        admin.execute("DO $$ BEGIN CREATE ROLE autoload_visitor LOGIN;"
                      "EXCEPTION WHEN duplicate_object THEN END $$")
    return "autoload_visitor"


def test_from_create_to_drop(database, visitor):
    db = database(extension=False)
    assert not works(db)
    db.execute("CREATE EXTENSION simdcopy")
    assert works(db)
    assert autoloads(db, user=visitor, options="-c default_transaction_read_only=on")
    assert autoloads(db, options="-c session_replication_role=replica")
    db.execute("DROP EXTENSION simdcopy")
    assert leaves_nothing(db)
    assert works(db)  # a library cannot be unloaded


def test_off_and_on(database, visitor):
    db = database()
    for enable in (False, False, True, True):
        db.execute("SELECT simdcopy_autoload(%s)", (enable,))
        assert autoloads(db) if enable else leaves_nothing(db)
    with Session(db.cluster, db.dbname, visitor) as other:
        assert other.attempt("SELECT simdcopy_autoload(false)").error.sqlstate == "42501"
    db.execute("SET default_transaction_read_only = on")
    assert db.attempt("SELECT simdcopy_autoload(false)").error.sqlstate == "25006"
    db.execute("RESET default_transaction_read_only")
    db.execute("DROP EXTENSION simdcopy")  # the new trigger belongs to the extension
    assert leaves_nothing(db)


def test_rollback(database):
    db = database(extension=False)
    db.execute("BEGIN; SAVEPOINT s; CREATE EXTENSION simdcopy; ROLLBACK TO s; COMMIT")
    assert leaves_nothing(db) and db.notices == []
    db.execute("CREATE EXTENSION simdcopy")
    db.execute("BEGIN; DROP EXTENSION simdcopy; ROLLBACK")
    assert autoloads(db)


def test_cascade_by_a_schema_owner(database, visitor):
    db = database(extension=False)
    db.execute(f'CREATE SCHEMA "odd ""name" AUTHORIZATION {visitor};'
               'CREATE EXTENSION simdcopy SCHEMA "odd ""name"')
    assert autoloads(db)
    with Session(db.cluster, db.dbname, visitor) as owner:
        # The clean-up runs as a superuser, and must not call this.
        owner.execute("""
            SET search_path = "odd ""name", pg_catalog;
            CREATE FUNCTION current_database() RETURNS name LANGUAGE sql AS 'SELECT (1/0)::name';
            CREATE TEMP VIEW pg_db_role_setting AS SELECT;
            DROP SCHEMA "odd ""name" CASCADE""")
        assert owner.value("SELECT current_user") == visitor
    assert leaves_nothing(db)


def test_drop_from_a_connection_without_the_library(database, pg_version):
    db = database()
    bypass = "-c event_triggers=off" if pg_version >= 17 else f"-c {SETTING}="
    with Session(db.cluster, db.dbname, options=bypass) as bare:
        assert not works(bare)
        bare.execute("DROP EXTENSION simdcopy")
    assert leaves_nothing(db)


def test_notice(database, pg_version):
    db = database()
    if pg_version >= 17:
        assert db.notices == []
    else:
        (notice,) = db.notices
        assert notice.hint.endswith(f"ALTER DATABASE {db.dbname} RESET {SETTING};")
    db.notices.clear()
    db.execute("SET client_min_messages = warning")
    db.execute("DROP EXTENSION simdcopy; CREATE EXTENSION simdcopy")
    assert db.notices == []


def test_own_list_is_kept(database, setting_only):
    db = database(extension=False)
    db.execute(f"ALTER DATABASE {db.dbname} SET {SETTING} = '$libdir/auto_explain', plpgsql")
    before = stored(db)
    db.execute("CREATE EXTENSION simdcopy")
    assert stored(db) == [f'{SETTING}=simdcopy, "$libdir/auto_explain", plpgsql']
    db.execute("DROP EXTENSION simdcopy")
    assert stored(db) == before


def test_server_wide_list_is_merged(setting_only, new_cluster):
    cluster = new_cluster({SETTING: "auto_explain"})
    with Session(cluster, options=f"-c {SETTING}=plpgsql") as db:
        db.execute("CREATE EXTENSION simdcopy")
        assert stored(db) == [f"{SETTING}=simdcopy, auto_explain"]
    with Session(cluster) as db:
        db.execute("DROP EXTENSION simdcopy")
        assert leaves_nothing(db)


def test_template(database, pg_version):
    template = database()
    template.close()
    copy = database(template=template.dbname, extension=False)
    assert autoloads(copy) == (pg_version >= 17)
    copy.execute("SELECT simdcopy_autoload(true)")
    assert autoloads(copy)


def test_standby_without_the_library(new_cluster, bare_server, pg_version):
    primary = new_cluster()
    primary.psql("CREATE EXTENSION simdcopy")
    standby = new_cluster(server=bare_server, primary=primary)
    if pg_version >= 17:
        with Session(standby) as db:
            assert not works(db)
        assert "could not load simdcopy" in standby.log()
    else:
        with pytest.raises(psycopg.OperationalError, match='could not access file "simdcopy"'):
            Session(standby)
        with Session(standby, options=f"-c {SETTING}=") as db:
            assert db.value("SELECT pg_is_in_recovery()")


def test_rescue_after_the_library_is_gone(setting_only, new_cluster, bare_server):
    cluster = new_cluster()
    with Session(cluster) as db:
        db.execute("CREATE EXTENSION simdcopy")
        rescue = db.notices[0].hint.partition("run: ")[2]
    cluster.server = bare_server
    cluster.restart()
    with pytest.raises(psycopg.OperationalError, match="simdcopy"):
        Session(cluster)
    cluster.psql(rescue, "template1")
    with Session(cluster) as db:
        db.execute("DROP EXTENSION simdcopy")
        assert leaves_nothing(db)
