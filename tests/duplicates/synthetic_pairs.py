"""Synthetic pairs of profiles in BPID's format, with the traps that its users describe. They are not BPID's data."""

# ruff: noqa: SIM905
import datetime
import random

from linkreview.example import Recipe, generate

NICKNAMES = dict(
    pair.split("/")
    for pair in "william/bill robert/bob elizabeth/liz margaret/peggy james/jim michael/mike katherine/kate "
    "richard/dick thomas/tom jennifer/jenny christopher/chris joseph/joe rebecca/becky anthony/tony".split()
)
LOOK_ALIKES = [
    pair.split("/")
    for pair in "daniel/danielle paul/paula mark/mary gabriel/gabrielle julian/juliana eric/erica mario/maria".split()
]
ORDINALS = {"1st": "first", "5th": "fifth", "12th": "twelfth", "42nd": "forty second", "100th": "one hundredth"}
STREET_KINDS = {"street": "st", "avenue": "ave", "road": "rd", "drive": "dr", "lane": "ln"}
STATES = "ca ny tx wa fl oh ga mi".split()
DOMAINS = "gmail.com yahoo.com hotmail.com aol.com outlook.com".split()
DATE_FORMS = ["%Y-%m-%d", "%Y %m %d", "%d %b %Y", "%Y%m%d", "%b %d %Y", "%B %d, %Y", "%m/%d/%Y"]
PARTIAL_DATE_FORMS = ["%b %Y", "%m %Y", "%Y"]
PHONE_FORMS = ["{}{}{}", "({}) {}-{}", "+1 {} {} {}", "1-{}-{}-{}"]
NON_MATCHES = ["other year", "look-alike", "housemate", "namesake", "stranger", "twin"]


class _Maker:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        census = generate(Recipe(size_a=5000, size_b=10, noise=0, seed=seed)).a
        self.given, self.family = (
            [name.lower() for name in census[column].cells() if name] for column in ("first_name", "last_name")
        )

    def person(self, given=None, family=None):
        rng = self.rng
        given = given or rng.choice(list(NICKNAMES) if rng.random() < 0.2 else self.given)
        family = family or rng.choice(self.family)
        some = lambda make: [make() for _ in range(rng.choice([1, 1, 2]))]  # noqa: E731
        return {
            "given": given,
            "family": family,
            "born": datetime.date(1940, 1, 1) + datetime.timedelta(rng.randrange(24_000)),
            "email": some(lambda: f"{given[: rng.choice([1, 9])]}{family}{rng.randrange(999)}@{rng.choice(DOMAINS)}"),
            "phone": some(lambda: str(rng.randrange(2 * 10**9, 10**10))),
            "addr": some(self.address),
        }

    def address(self):
        rng = self.rng
        street = rng.choice(list(ORDINALS) if rng.random() < 0.3 else self.family)
        kind, town = rng.choice(list(STREET_KINDS)), rng.choice(self.family)
        return [str(rng.randrange(1, 9999)), street, kind, town, rng.choice(STATES), str(rng.randrange(10**4, 10**5))]

    def pair(self, kind):
        rng = self.rng
        names = rng.sample(rng.choice(LOOK_ALIKES), 2) if kind == "look-alike" else (None, None)
        one = self.person(names[0])
        new = self.person(one["given"] if kind in ("match", "namesake") else names[1], one["family"])

        def mixed(*keys, kept):
            return {key: (one if rng.random() < kept else new)[key] for key in keys}

        contacts = mixed("email", "phone", "addr", kept=0.7)
        if kind == "match":
            return one, one | contacts
        if kind == "other year":
            shifted = one["born"].replace(day=min(one["born"].day, 28), year=one["born"].year - rng.randrange(1, 30))
            return one, one | contacts | {"born": rng.choice([shifted, new["born"]])}
        if kind == "look-alike":
            return one, new | contacts | mixed("born", kept=0.5)
        if kind in ("housemate", "twin"):
            return one, new | mixed("phone", "addr", kept=0.8) | mixed("born", kept=kind == "twin")
        if kind == "namesake":
            elsewhere = [[*one["addr"][0][:3], *new["addr"][0][3:]]]
            return one, new | {"addr": rng.choice([elsewhere, new["addr"]])}
        return one, self.person()

    def written(self, person):
        rng = self.rng
        given = person["given"]
        given = NICKNAMES.get(given, given) if rng.random() < 0.3 else given[0] if rng.random() < 0.04 else given
        name = " ".join([given, person["family"]][:: -1 if rng.random() < 0.2 else 1])
        if rng.random() < 0.08:
            at = rng.randrange(len(name))
            name = name[:at] + name[at + 1 :]
        profile = {
            "fullname": name,
            "email": person["email"],
            "phone": [self.phone(number) for number in person["phone"]],
            "addr": [self.line(address) for address in person["addr"]],
            "dob": person["born"]
            .strftime(rng.choice(PARTIAL_DATE_FORMS if rng.random() < 0.15 else DATE_FORMS))
            .lower(),
        }
        blank = lambda key: rng.random() < (0.03 if key == "fullname" else 0.18)  # noqa: E731
        return {key: value[:0] if blank(key) else value for key, value in profile.items()}

    def phone(self, number):
        if self.rng.random() < 0.1:
            return number[3:]
        return self.rng.choice(PHONE_FORMS).format(number[:3], number[3:6], number[6:])

    def line(self, address):
        respelled = [(ORDINALS | STREET_KINDS).get(word, word) if self.rng.random() < 0.5 else word for word in address]
        return " ".join(respelled[: self.rng.choice([6, 6, 5, 3])])


def synthetic_pairs(count, seed=1, matches=0.43):
    maker = _Maker(seed)
    for _ in range(count):
        kind = "match" if maker.rng.random() < matches else maker.rng.choice(NON_MATCHES)
        one, other = map(maker.written, maker.pair(kind))
        yield {"profile1": one, "profile2": other, "match": str(kind == "match"), "kind": kind}
