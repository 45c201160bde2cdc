import sys

from linkreview.linkage.reviewing import audits as moved

sys.modules[__name__] = moved
