import sys

from linkreview.linkage.reviewing import batch_bench as moved

sys.modules[__name__] = moved
