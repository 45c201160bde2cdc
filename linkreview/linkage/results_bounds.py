import sys

from linkreview.linkage.reporting import bounds as moved

sys.modules[__name__] = moved
