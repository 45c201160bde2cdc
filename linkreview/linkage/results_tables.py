import sys

from linkreview.linkage.reporting import tables as moved

sys.modules[__name__] = moved
