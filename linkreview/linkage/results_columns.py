import sys

from linkreview.linkage.reporting import columns as moved

sys.modules[__name__] = moved
