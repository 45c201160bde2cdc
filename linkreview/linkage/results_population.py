import sys

from linkreview.linkage.reporting import population as moved

sys.modules[__name__] = moved
