"""How long suggesting the columns takes. Arguments: pairs of sizes, such as 100000x10000000."""

import time

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.engine.suggest.columns import suggest_columns
from linkreview.example import Recipe, generate


def main(argv: list[str]) -> None:
    for sizes in ["100x100", *(argv or ["50000x50000", "1000000x1000000"])]:  # the first loads the word lists
        example = generate(Recipe(*map(int, sizes.split("x"))))
        start = time.process_time()
        settings, _ = suggest_columns(example.a, example.b, Settings(), Progress())
        names = ", ".join(field.name for field in settings.fields)
        print(f"{sizes}: {time.process_time() - start:.2f} s of CPU; household {settings.a.household}; {names}")
