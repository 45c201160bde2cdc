"""The words that are found in dates, in the languages of Europe and a few others."""

import unicodedata
from functools import cache

_MONTHS = (
    "january januar janner januari janvier enero gennaio janeiro ianuarie styczen stycznia leden ledna tammikuu",
    "february februar februari fevrier febrero febbraio fevereiro februarie luty lutego unor unora helmikuu",
    "march marz maerz mrz mrt maart mars marts marzo marco martie marzec marca brezen brezna maaliskuu",
    "april avril abril aprile aprilie kwiecien kwietnia duben dubna huhtikuu",
    "may mai mei maj mayo maggio maio maja kveten kvetna toukokuu",
    "june juni juin junio giugno junho iunie czerwiec czerwca cerven cervna kesakuu",
    "july juli juillet julio luglio julho iulie lipiec lipca cervenec cervence heinakuu",
    "august augustus augusti aout agosto sierpien sierpnia srpen srpna elokuu",
    "september septembre septiembre setiembre settembre setembro septembrie wrzesien wrzesnia zari syyskuu",
    "october oktober octobre octubre ottobre outubro octombrie pazdziernik pazdziernika rijen rijna lokakuu",
    "november novembre noviembre novembro noiembrie listopad listopada listopadu marraskuu",
    "december dezember desember decembre diciembre dicembre dezembro decembrie grudzien grudnia prosinec prosince "
    "joulukuu",
)
# Russian, Turkish and Arabic.
_MORE_MONTHS = (
    "январь января ocak يناير",
    "февраль февраля şubat فبراير",
    "март марта mart مارس",
    "апрель апреля nisan أبريل",
    "май мая mayıs mayis مايو",
    "июнь июня haziran يونيو",
    "июль июля temmuz يوليو",
    "август августа ağustos أغسطس",
    "сентябрь сентября eylül سبتمبر",
    "октябрь октября ekim أكتوبر",
    "ноябрь ноября kasım kasim نوفمبر",
    "декабрь декабря aralık aralik ديسمبر",
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FILLERS = "st nd rd th of de del er den le the abt about circa ca c r roku г года"


def plain(word: str) -> str:
    """Lower case, without accents."""
    return "".join(c for c in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(c))


def _abbreviations(names: str) -> set[str]:
    return {name[:length] for name in names.split() for length in (3, 4, 5, len(name))}


@cache
def month_words() -> dict[str, int]:
    """Names and abbreviations, without those that could be either of two months."""
    months: dict[str, set[int]] = {}
    spellings = [plain(" ".join(names)) for names in zip(_MONTHS, _MORE_MONTHS, strict=True)]
    for number, names in enumerate(spellings, 1):
        for word in _abbreviations(names):
            months.setdefault(word, set()).add(number)
    words = {word: numbers.pop() for word, numbers in months.items() if len(numbers) == 1}
    return words | {"mar": 3, "mars": 3} | {name: n for n, names in enumerate(spellings, 1) for name in names.split()}


@cache
def filler_words() -> set[str]:
    return _abbreviations(_WEEKDAYS) | set(_FILLERS.split())
