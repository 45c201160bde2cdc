import sys

from linkreview.linkage.reviewing import team as moved

sys.modules[__name__] = moved
