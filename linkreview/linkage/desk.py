import sys

from linkreview.linkage.reviewing import desk as moved

sys.modules[__name__] = moved
