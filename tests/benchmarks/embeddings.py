"""What the embedding comparator adds. Argument: a model's folder, from `linkreview fetch-model`."""

import time

from linkreview.engine.evaluate.scores import score_links
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.public_sets import SHARED


def measure(folder, column, model):
    for how in ("as suggested", "embedding instead", "embedding as well"):
        with Linkage() as linkage:
            start = time.perf_counter()
            linkage.set_file("a", folder / "a.csv")
            linkage.set_file("b", folder / "b.csv")
            linkage.run(Stage.PREPARE)
            fields = {field.name: field for field in linkage.settings.fields}
            if how != "as suggested":
                name = column if how == "embedding instead" else f"meaning of {column}"
                fields[name] = fields[column].replace(name=name, kind="embedding", model=model)
            linkage.choose(linkage.chosen.replace(fields=tuple(fields.values())))
            linkage.run(Stage.SAMPLE)
            seconds = time.perf_counter() - start
            linkage.set_truth(folder / "truth.csv")
            score = score_links(linkage.links().a, linkage.links().b, linkage.truth)
            errors = score.false_links + score.missed_links
            print(f"{folder.name}, {column} {how}: {errors} errors, F1 {score.f1:.4f}, {seconds:.1f} s")


def main(argv: list[str]) -> None:
    if not argv:
        print("Skipped: name the folder of a model, as made by `linkreview fetch-model FOLDER`.")
        return
    for name, column in (("dblp_acm", "title"), ("winkler_census", "given_name")):
        if (folder := SHARED / "data" / name).is_dir():
            measure(folder, column, argv[0])
