"""Seeded texts for the types that have fast paths, other than dates and times."""

import ipaddress
import math
import random
import struct
import uuid
from decimal import Decimal, localcontext

COUNT = 900


def digits(rng, count):
    """Runs of 0, 9 and 5 make the carries, ties and empty groups."""
    alphabet = rng.choice(["0123456789", "0123456789", "00000001", "99999995", "0005"])
    return "".join(rng.choices(alphabet, k=count))


def decimals(rng, whole, places, exponent=0):
    """Numbers with up to so many digits before and after the point."""
    for _ in range(COUNT):
        text = digits(rng, rng.randint(0, whole))
        if not text or rng.random() < 0.8:
            text += "." + digits(rng, rng.randint(not text, places))
        if exponent and rng.random() < 0.3:
            text += rng.choice(["e{}", "E{:+03}"]).format(rng.randint(-exponent, exponent))
        yield rng.choice(["", "", "-", "+"]) + text


def integers(rng, bits):
    limit = 2 ** (bits - 1)
    edges = [sign * 10 ** n + step for n in range(19) for sign in (1, -1) for step in (-1, 0, 1)]
    yield from (str(n) for n in [*edges, limit - 1, -limit] if -limit <= n < limit)
    yield from ["+7", "-0", "007", "-0000000000000000012"]
    for _ in range(COUNT):
        yield str(rng.randrange(-limit, limit) >> rng.randrange(bits))


SPECIALS = ["NaN", "nan", "Infinity", "-Infinity", "+inf", "-INF", "0", "-0", "-0.00", "0e99"]


def floats(rng, bits, exponents):
    """Normal numbers whose significands have so many bits."""
    yield from SPECIALS + ["1e23", "9007199254740993", "16777217", "1e15", "999999.9", "0.0001"]
    yield from (repr(2.0 ** n) for n in range(1 - exponents, exponents, 7))
    yield from decimals(rng, 9, 9, 15)
    for _ in range(COUNT):
        value = math.ldexp(1 + rng.random(), rng.randint(2 - exponents, exponents - 2))
        yield f"{rng.choice([value, -value]):.{rng.randint(1, 19)}g}"
        with localcontext(prec=19):
            tie = Decimal(rng.getrandbits(bits) | 1 << bits | 1) / 2 ** rng.randint(0, 3)
            yield f"{rng.choice([tie, tie.next_plus(), tie.next_minus()]):f}"


def bit_patterns(rng, code):
    """The texts of any floats at all, with many subnormals.  code is struct's."""
    size = struct.calcsize(code)
    for _ in range(2 * COUNT):
        bits = rng.getrandbits(8 * size) >> rng.choice([0, rng.randrange(8 * size)])
        yield repr(struct.unpack("<" + code, bits.to_bytes(size, "little"))[0])


def numerics(rng):
    yield from SPECIALS + ["1e40", "1e-40", "1" * 256, "1" * 257, "." + "7" * 63, "." + "7" * 64]
    yield from decimals(rng, 9, 9)
    yield from (text for text in decimals(rng, 300, 300, 20) if "0" * 30 not in text)


def strings(rng, limit, alphabet="ab  éß東😀"):
    """Up to limit characters, and perhaps spaces beyond it."""
    for _ in range(COUNT // 3):
        count = rng.choice([limit, rng.randint(0, limit)])
        letters = rng.choices(rng.choice([alphabet, "abc "]), k=count)
        yield "".join(letters) + " " * rng.choice([0, 0, 1, 3])


def uuids(rng):
    for _ in range(COUNT // 3):
        value = uuid.UUID(int=rng.getrandbits(128))
        yield rng.choice([str(value), str(value).upper(), value.hex])


def byteas(rng):
    for size in range(300):
        yield "\\x" + rng.choice([str.lower, str.upper])(rng.randbytes(size).hex())


def addresses(rng, is_cidr):
    """IPv6 addresses have many zero groups, and come in several notations."""
    for _ in range(COUNT):
        if rng.random() < 0.4:
            address = ipaddress.ip_address(bytes(rng.getrandbits(rng.choice([3, 7, 8, 8]))
                                                 for _ in range(4)))
        else:
            zero = rng.random()
            groups = [0 if rng.random() < zero else
                      rng.choice([0xFFFF, 1, rng.getrandbits(rng.randint(1, 16))])
                      for _ in range(8)]
            address = ipaddress.ip_address(struct.pack(">8H", *groups))
        bits = rng.choice([None, address.max_prefixlen, rng.randint(0, address.max_prefixlen)])
        if is_cidr and bits is not None:
            address = ipaddress.ip_network((address, bits), strict=False).network_address
        text = rng.choice([str(address), str(address).upper(), address.exploded])
        if address.version == 6 and rng.random() < 0.2:
            text = address.exploded[:30] + str(ipaddress.ip_address(address.packed[12:]))
        yield text if bits is None else f"{text}/{bits}"


def intervals(rng):
    """The spellings that people and programs use.  The server's own are tested apart."""
    yield from ["0", "1 day, 2:03:04", "-1 day, 23:59:59.5", "0 days 01:02:03.500000000", "P2W",
                "PT-0.5S", "-0.5 secs", "@ 1 hour ago", "-0-2", "-00:00:00.5", "00:00:00.0005"]
    units = [["year"], ["mon", "month"], ["week"], ["day"], ["hour"], ["min", "minute"],
             ["sec", "second"]]
    for _ in range(COUNT // 3):
        fields = [rng.choice(["", "", "-", "+"]) + digits(rng, rng.randint(1, 8)) for _ in range(7)]
        fields[6] += rng.choice(["", "." + digits(rng, rng.randint(1, 6))])
        clock = f"{fields[4]}:{rng.randrange(60):02}:{rng.randrange(60):02}"
        clock += rng.choice(["", "." + digits(rng, rng.randint(1, 6))])
        words = [f"{n} {rng.choice(unit)}{rng.choice(['', 's'])}" for n, unit in zip(fields, units)]
        yield " ".join([word for word in words[:4] if rng.random() < 0.4] + [clock])
        some = [word for word in words if rng.random() < 0.5] or words[-1:]
        yield " ".join(some) + rng.choice(["", " ago"])
        yield "P{}Y{}M{}W{}DT{}H{}M{}S".format(*fields).replace("+", "")


GENERATORS = {
    "int2": lambda rng: integers(rng, 16),
    "int4": lambda rng: integers(rng, 32),
    "int8": lambda rng: integers(rng, 64),
    "bool": lambda rng: "t f T F true FALSE tru y n Yes no on OFF 1 0".split(),
    "float4": lambda rng: floats(rng, 24, 126),
    "float8": lambda rng: floats(rng, 53, 1022),
    "numeric": numerics,
    "numeric(15,2)": lambda rng: ["NaN", "9999999999999.994", *decimals(rng, 12, 4)],
    "numeric(38,18)": lambda rng: decimals(rng, 14, 22, 5),
    "numeric(9)": lambda rng: decimals(rng, 8, 2),
    "numeric(4,-3)": lambda rng: ["499.9", "500", "-9999499", *decimals(rng, 6, 2)],
    "numeric(3,5)": lambda rng: (f"{rng.uniform(-0.0099, 0.0099):.6f}" for _ in range(COUNT)),
    "numeric(200,64)": lambda rng: (f"1.{digits(rng, 60)}1{digits(rng, 9)}" for _ in range(99)),
    "uuid": uuids,
    "bytea": byteas,
    "inet": lambda rng: addresses(rng, False),
    "cidr": lambda rng: addresses(rng, True),
    "interval": intervals,
    "text": lambda rng: strings(rng, 140),
    "varchar": lambda rng: strings(rng, 20),
    "bpchar": lambda rng: strings(rng, 20),
    "varchar(5)": lambda rng: strings(rng, 5),
    "varchar(126)": lambda rng: strings(rng, 126),
    "char(1)": lambda rng: strings(rng, 1),
    "char(32)": lambda rng: strings(rng, 32),
    "char(33)": lambda rng: strings(rng, 33),
    "char(127)": lambda rng: strings(rng, 127),
}


def usual_texts(type_name):
    """Texts that the type's fast path must take."""
    return list(GENERATORS[type_name](random.Random(type_name)))


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def create_table(db, type_name):
    db.execute(f"CREATE TABLE t (id int, pad text, v {type_name}, tail int2)")


def csv_rows(texts, encoding="utf-8"):
    """Rows for create_table(), in which v starts at every alignment."""
    lines = (f"{n},{'p' * (n % 8 + 1)},{quoted(text)},7\n" for n, text in enumerate(texts))
    return "".join(lines).encode(encoding)


def stored_tuples(db):
    """A query for the bytes of the tuples that its transaction put in t."""
    db.execute("CREATE EXTENSION IF NOT EXISTS pageinspect SCHEMA public")
    return """
        SELECT t_data, t_hoff, t_infomask & 7
        FROM generate_series(0, pg_relation_size('t') / 8192 - 1) page,
             heap_page_items(get_raw_page('t', page))
        WHERE t_xmin = pg_current_xact_id()::xid ORDER BY 1"""
