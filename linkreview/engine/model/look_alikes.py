"""Who can be mistaken for whom: each kind of two different people, by the kinds of field that they share.

Linking, the search for duplicates and the scoring of given pairs all read this one statement.
"""

from linkreview.core.settings.fields_and_passes import Kind

Shared = tuple[Kind, ...]

NAME: Shared = ("given_name", "full_name")
BIRTH: Shared = ("date",)
SUFFIX: Shared = ("suffix",)
ADDRESS: Shared = ("address", "postcode")
# Only these tell two people of one household apart.
PERSONAL: Shared = (*NAME, *BIRTH, *SUFFIX)

STRANGERS: Shared = ()
# Those who live at an address after the others have left it.
SUCCESSORS: Shared = ADDRESS
HOUSEMATES: Shared = (*ADDRESS, "family_name", "phone")
TWINS: Shared = (*HOUSEMATES, *BIRTH)
NAMESAKES: Shared = (*NAME, "family_name")
# A parent and a child of one name, such as Senior and Junior.
GENERATIONS: Shared = (*HOUSEMATES, *NAME)
