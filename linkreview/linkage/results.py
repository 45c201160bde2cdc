import sys

from linkreview.linkage.reporting import results as moved

sys.modules[__name__] = moved
