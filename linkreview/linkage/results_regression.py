import sys

from linkreview.linkage.reporting import regression as moved

sys.modules[__name__] = moved
