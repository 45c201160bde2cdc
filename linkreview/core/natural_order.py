"""The order in which people expect labels, in which Area 2 comes before Area 10."""

import re


def natural_key(label: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold())
