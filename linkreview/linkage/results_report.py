import sys

from linkreview.linkage.reporting import report as moved

sys.modules[__name__] = moved
