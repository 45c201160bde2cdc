"""The whole estimation with nobody watching, as `linkreview link` and `linkreview.link` do it."""

from collections.abc import Sequence
from pathlib import Path

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.project.linkage import Linkage
from linkreview.project.prelinks import check_rule
from linkreview.project.state import Stage


def overridden(
    settings: Settings, id_a: Sequence[str] | None, id_b: Sequence[str] | None, seed: int | None
) -> Settings:
    """What is given beside the settings wins over them."""
    a = settings.a if id_a is None else settings.a.replace(id=tuple(id_a))
    b = settings.b if id_b is None else settings.b.replace(id=tuple(id_b))
    return settings.replace(a=a, b=b, seed=settings.seed if seed is None else seed)


def estimate(
    linkage: Linkage,
    progress: Progress,
    truth: Path | None = None,
    prior_links: Path | None = None,
    scheduler: str | None = None,
) -> None:
    """Every fault that can be found in the inputs is found before the long stages begin."""
    if scheduler:
        from linkreview.core.cluster import checked_address

        linkage.scheduler = checked_address(scheduler)
    linkage.run(Stage.PREPARE, progress)
    if truth:
        linkage.set_truth(truth)
    if prior_links:
        linkage.set_prior_links(prior_links)
    settings, a, b = linkage.settings, linkage.records("a"), linkage.records("b")
    assert a is not None and b is not None
    for rule in settings.prelink_rules:
        check_rule(rule, a.compared, b.compared)
    if settings.design:
        from linkreview.results.population.design import check_design

        check_design(settings.design, a, b)
    linkage.run(Stage.SAMPLE, progress)
