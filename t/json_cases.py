"""JSON texts for the differential tests, and a short way to load them."""

import json

ALPHABETS = ["ab", "abcdefghijklmnopqrstuvwxyz_ ", 'a"\\/\b\f\n\r\t\x01\x1f\x7f{}[]:,',
             "aé東😀\u2028"]

# Texts that are not JSON.
INVALID = [
    "", " ", "{", "}", "[", "]", "[}", "{]", "[1", "[1,", "[1,]", "[,1]", "[1 2]", "[1,,2]", "[]]",
    "[][]", "{} x", "1 2", "1,", '{"a"}', '{"a":}', '{"a" 1}', '{"a":1,}', '{"a":1 "b":2}', "{1:2}",
    "{a:1}", '{"a"::1}', '["a":1]', '{"a",1}', "{,}", "'a'", '"', '"a', '"a\\"', '"a"b', '"a""b"',
    'a"b"', '\\"a"', '"\\x"', '"\\u12"', '"\\u12g4"', '"\\U0041"', '"a\tb"', '"a\nb"', '"\x1f"',
    "\x0c1", "1\x0b", "[\x01]", "\ufeff1", "\u00a01", "tru", "truee", "True", "nul", "nulll",
    "fals", "falsey", "true false", "NaN", "Infinity", "-Infinity", "-", "+1", "--1", "01", "-01",
    "00", "1.", ".1", "-.1", "1..2", "1.2.3", "1e", "1e+", "1.e1", "e1", "1e1.0", "0x1", "1_000",
    "1a", "1-", "- 1", "١", "0" + "1" * 20, "1" * 20 + ".", "/**/1", ":", ",",
]

# Texts that are json, but not jsonb.
NOT_JSONB = [
    '"\\u0000"', '{"\\u0000":1}', '"\\ud800"', '"\\udc00"', '"\\ud800a"', '"\\ud800\\n"',
    '"\\ud800\\u0041"', '"\\ud800\\ud800"', '"\\udc00\\ud800"', "1e999999", "1e-99999",
    '{"a":1e999999,"a":1}', '{"a":"\\u0000","a":1}',
]


def load(db, data, options="", **how):
    """Load text or bytes into the table t, and roll that back."""
    outcome = db.load("t", data.encode() if isinstance(data, str) else data,
                      "FORMAT simd_jsonl" + (f", {options}" if options else ""), **how)
    outcome.report = db.last_copy()
    return outcome


def rows(outcome):
    assert outcome.error is None
    return [row for row, in outcome.rows]


def number(rng):
    def digits(most):
        return "".join(rng.choices("0012345789", k=rng.randint(1, most)))

    most = rng.choice([1, 3, 3, 8, 9, 18, 30])
    text = rng.choice(["", "", "-"]) + str(int(digits(most)))
    if rng.random() < 0.4:
        text += "." + digits(most)
    if rng.random() < 0.1:
        text += rng.choice("eE") + rng.choice(["", "+", "-"]) + str(rng.randrange(20))
    return text


def string(rng, longest=70):
    length = rng.randint(0, rng.choice([2, 9, longest]))
    text = json.dumps("".join(rng.choices(rng.choice(ALPHABETS), k=length)),
                      ensure_ascii=rng.random() < 0.3)
    return text.replace("/", "\\/") if rng.random() < 0.2 else text


def document(rng, size=20, blanks=("", "", "", " ", "\t", " \r\n ")):
    """A JSON text of about this many values, with duplicate keys and uneven white space."""
    def spaced(text):
        return rng.choice(blanks) + text + rng.choice(blanks)

    if size <= 1 and rng.random() < 0.9:
        return spaced(rng.choice([number(rng), string(rng), rng.choice(["true", "false", "null"])]))
    count = rng.randint(0, rng.choice([min(size, 4), size]))
    members = [document(rng, size // count // 2, blanks) for _ in range(count)]
    if rng.random() < 0.4:
        return spaced("[" + (",".join(members) or spaced("")) + "]")
    prefix = '"' + rng.choice(["", "", "", "a_long_prefix"])
    pairs = (spaced(prefix + string(rng, 12)[1:]) + ":" + member for member in members)
    return spaced("{" + (",".join(pairs) or spaced("")) + "}")
