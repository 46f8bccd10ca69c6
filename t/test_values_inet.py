"""Unusual and malformed network addresses.  The usual ones are among value_cases.GENERATORS."""

import random

import pytest

from value_cases import create_table, usual_texts
from value_checks import agree_on, load, mutations

EDGES = ["", "/", "/8", "10", "10/8", "10.1", "10.1.2/24", "0x0a000000", "010.1.1.1", "1.2.3.4.",
         "1.2.3.256", "1.2.3.4/", "1.2.3.4/33", "1.2.3.4/032", "255.255.255.2555", "224.0.0.0",
         " 1.2.3.4", ":", "::", ":::", "::/0", "::/129", "::/01", "1::", "1:", ":1", "1::2::3",
         "1:2:3:4:5:6:7", "1:2:3:4:5:6:7::", "::2:3:4:5:6:7:8", "1:2:3:4::5:6:7:8", "12345::",
         "1:2:3:4:5:6:7:8:9", "::1.2.3", "::1.2.3.04", "::1.2.3.4:5", "1:2:3:4:5:6:7:1.2.3.4",
         "1:2:3:4:5:6::1.2.3.4", "fe80::1%eth0", "1:/16", "1" * 100000]


@pytest.mark.parametrize("type_name", ["inet", "cidr"])
def test_spoilt_addresses(db, type_name):
    create_table(db, type_name)
    pieces = [*"0129afgG.:/ ", "::", "255", "256", ".0", "/0"]
    spoilt = mutations(random.Random(1), usual_texts(type_name), pieces, 2500)
    agree_on(db, type_name, [*EDGES, *spoilt])


def test_plain_storage_keeps_long_headers(db):
    create_table(db, "inet")
    db.execute("ALTER TABLE t ALTER v SET STORAGE plain")
    assert load(db, usual_texts("inet")).slow_values == 0
