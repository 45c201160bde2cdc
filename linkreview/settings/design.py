"""How the two files were collected, which coverage and population estimates rest on."""

from typing import Literal

from linkreview.settings.section import Section


class Design(Section, frozen=True):
    kind: Literal["two_lists", "survey"]
