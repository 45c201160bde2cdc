"""What a column's heading says about it. The patterns know western European languages, and a glossary others."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from anyascii import anyascii

from linkreview.core.resources import word_lines
from linkreview.engine.records.date_words import plain


class Role(StrEnum):
    """What a column holds, in the words shown. Finer than a kind: days and months are codes, but never pair up."""

    RECORD_ID = "ids"
    HOUSEHOLD = "household numbers"
    PERSON_NUMBER = "person numbers"
    IDENTIFIER = "identifiers"
    GIVEN = "given names"
    MIDDLE = "middle names"
    FAMILY = "family names"
    FULL_NAME = "whole names"
    SOME_NAME = "names"
    INITIALS = "initials"
    TITLE = "titles"
    PARTICLE = "particles of family names"
    SUFFIX = "suffixes"
    SEX = "sex"
    DATE = "dates"
    YEAR = "years"
    MONTH = "months"
    DAY = "days of the month"
    AGE = "ages"
    NUMBER = "measurements"
    ADDRESS = "addresses"
    HOUSE = "house numbers"
    UNIT = "flat numbers"
    POSTCODE = "postcodes"
    TOWN = "towns"
    BIRTHPLACE = "places of birth"
    PHONE = "phone numbers"
    EMAIL = "email addresses"
    CODE = "codes"
    TEXT = "words"
    LONG_TEXT = "long text"


NAMES = frozenset({Role.GIVEN, Role.MIDDLE, Role.FAMILY, Role.FULL_NAME})
TIMES = frozenset({Role.DATE, Role.YEAR, Role.MONTH, Role.DAY, Role.AGE})
PERSONAL = NAMES | {Role.DATE, Role.ADDRESS, Role.POSTCODE, Role.PHONE, Role.EMAIL}
BIRTH = "birth"

_NUMBER = r"(id|no|nr|num|number|nummer|numero|code|key|ref|serial)"
_BORN = r"birth\w*|born|geb|geburt\w*|geboorte\w*|naiss\w*|nais|nac|nacimiento|nascita|nascimento|urodzenia|[dym]ob"
_HOME = r"(hh|hhld|household|haushalts?|menage|hogar|huishouden|domicilio|famiglia|dwelling|vivienda)"

# Tried in order against the heading's words joined by spaces, where a space in a pattern is optional.
_PATTERNS = {
    Role.EMAIL: r"e mails?\w*|mail$|courriel|correo",
    Role.PHONE: r"\w*phones?\w*|tel|tele?fo\w*|mobil\w*|handy|movil|celular|portable",
    Role.IDENTIFIER: r"ssn|soc\w* sec\w*|nhs\w*|nino|nin|nir|nid|dni|nif|curp|cpf|bsn|pesel|personnummer|passport\w*"
    rf"|national \w*|codice fiscale|steuer\w*|\w*versicher\w*|(tax|insurance|licen[cs]e) {_NUMBER}",
    Role.HOUSEHOLD: rf"^(hid|{_HOME}|{_HOME} {_NUMBER}|{_NUMBER} (de |del |du )?{_HOME})$",
    Role.PERSON_NUMBER: r"^(pernum|pnum|pno|(person|pers|line|member) (no|nr|num|number))$",
    Role.POSTCODE: r"post(al)? code|zip\w*|plz|postleitzahl|code postal|cod\w* postale?|^(cp|cap|cep|pc|pcd|pcode)$",
    Role.BIRTHPLACE: rf"({_BORN}) (place|country|state|town|city)|geburts(ort|land)|geboorteplaats|pob|cob|bpl"
    rf"|(place|country|lieu|pays|lugar|pais|luogo) (of |de |di )?({_BORN})",
    Role.HOUSE: rf"(house|street|building|haus|huis|st) {_NUMBER}|hnr|numero (de )?(rue|voie|calle|civico)",
    Role.UNIT: r"unit|flat|apt|apartment|wohnung|piso",
    Role.ADDRESS: r"addr\w*|adres\w*|street\w*|\w*strasse|anschrift|rue|voie|calle|direccion|indirizzo|endereco|straat",
    Role.TOWN: r"city|town|suburb|locality|ort|wohnort|stadt|ville|commune|ciudad|municipio|comune|woonplaats",
    Role.MIDDLE: r"middle\w*|mname|mid (name|init\w*)|second (fore|given|first) name|zweit\w* (vor)?name"
    r"|segundo nombre|(deuxieme|autres?|second) prenoms?|patronym\w*|(grand)?father s? name",
    Role.GIVEN: r"(first|given|fore|christian) (names?|nm)|^(first|given)$|g name|vornamen?|rufname|prenoms?"
    r"|primer nombre|voorna\w*|fornavn|fornamn|imie|etunimi",
    Role.FAMILY: r"(last|family|sur|maiden|birth) (names?|nm)|(last|family) initials?|^last$|[ls] name$"
    r"|(nach|familien|zu|geburts|ehe|madchen)name"
    r"|nom (de |d )?(famille|naissance|usage|jeune fille|epouse|marital)|meisjesnaam"
    r"|apellidos?|cognome|sobrenome|achternaam|e[ft]+ernavn|efternamn|nazwisko",
    Role.FULL_NAME: r"full names?|nom complet|nombre completo",
    Role.INITIALS: r"initials?|init|initiales?|initialen|iniciales|voorletters?",
    Role.SOME_NAME: r"^(f |per |person |pers )?(names?|nom|nombres?|nome|naam|navn|namn)( \d)?$",
    Role.SEX: r"sex[eo]?|gender|geschlecht|genero|sesso|geslacht|plec",
    Role.AGE: r"age|alter|edad|eta|idade|leeftijd",
    Role.YEAR: r"(dob|birth) y$|\w*year|yr|yyyy|yy|yob|byr|\w*jahr(gang)?|annee|an|ano|anio|anno|\w*jaar",
    Role.MONTH: r"(dob|birth) m$|\w*month|mon|mth|mm|mob|\w*monat|mois|mes|mese|\w*maand",
    Role.DAY: r"(dob|birth) d$|day|dd|tag|jour|dia|giorno|dag",
    Role.DATE: rf"\w*date|\w*datum|fecha|data|dt|{_BORN}",
    Role.NUMBER: r"height|weight|income|salary|amount|groesse|grosse|gewicht|taille|poids|altura|peso",
    Role.RECORD_ID: r"id|u?uid|guid|pid|recid|rowid|key|index|row|serial|seq|lfd\w*|identifiant|identificador"
    rf"|^(rec|record|case|person|personen|satz)? {_NUMBER}$|^unnamed 0$",
}
_ROLES = [(role, re.compile(rf"\b({pattern.replace(' ', ' ?')})\b")) for role, pattern in _PATTERNS.items()]
_SAYS_BIRTH = re.compile(rf"\b({_BORN}|b ?(date|day|year|yr|month|mon)|jahrgang)\b")
_SAYS_NOTHING = re.compile(r"([a-z]|var|col|column|field|feld|spalte|item|attr|unnamed)? ?\d*")
_PARTS_OF_NAMES = (Role.GIVEN, Role.FAMILY)
_AND = re.compile(r"\b(and|und|et|en|och|og|[eiuy])\b")
_NOT_A_WORD = re.compile(r"[^\w°№]|_")
# From here on are the scripts that put no spaces between words.
_FIRST_UNSPACED = "\u3000"
_FILLER_WORDS = frozenset({"of", "de", "di", "du", "la", "der", "des", "at", "am", "the"})


@dataclass(frozen=True)
class Heading:
    """`event` is what a date or an age is of: BIRTH, other words such as "enlistment", or "" if it does not say."""

    words: tuple[str, ...]
    role: Role | None
    event: str
    meaningless: bool


@cache
def read_heading(name: str) -> Heading:
    words, text = _words(name), " ".join(_words(_in_english(name)))
    meaningless = bool(_SAYS_NOTHING.fullmatch(text))
    role, rest = _role(text)
    if role in _PARTS_OF_NAMES and _role(_AND.sub("", rest).strip())[0] in {*_PARTS_OF_NAMES, Role.SOME_NAME} - {role}:
        role = Role.FULL_NAME
    event = BIRTH if _SAYS_BIRTH.search(text) else " ".join(w for w in rest.split() if w not in _FILLER_WORDS)
    return Heading(words, role, event, meaningless)


def _words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", anyascii(name))
    return tuple(re.findall(r"[a-z]+|\d+", spaced.lower()))


def _role(text: str) -> tuple[Role | None, str]:
    """With the words that are left over."""
    return next(((role, pattern.sub("", text)) for role, pattern in _ROLES if pattern.search(text)), (None, ""))


def _in_english(name: str) -> str:
    text = translated = _simplified(name)
    for foreign, english in _glossary():
        if foreign in translated:
            translated = translated.replace(foreign, f" {english} ")
    return name if translated == text else translated


def _simplified(text: str) -> str:
    """Lower case, with no accents, and with a space on each side of every word."""
    return f" {' '.join(_NOT_A_WORD.sub(' ', plain(text).replace('ı', 'i')).split())} "


@cache
def _glossary() -> list[tuple[str, str]]:
    """The longest first, so that a phrase is found before its words."""
    entries = (line.split(": ") for line in word_lines("headings.txt"))
    glossary = [
        (_simplified(word).strip() if word[0] >= _FIRST_UNSPACED else _simplified(word), english)
        for english, words in entries
        for word in words.split(", ")
    ]
    return sorted(glossary, key=lambda entry: -len(entry[0]))
