import sys

from linkreview.linkage.reporting import releases as moved

sys.modules[__name__] = moved
