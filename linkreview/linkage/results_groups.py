import sys

from linkreview.linkage.reporting import groups as moved

sys.modules[__name__] = moved
