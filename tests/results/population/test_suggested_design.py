from linkreview.core.settings import Settings
from linkreview.core.settings.design import Design, Scope
from linkreview.engine.records.table import Column, Table
from linkreview.results.population.suggested_design import suggested_design


def table(**columns):
    return Table("file.csv", {name: Column.of(cells.split(",")) for name, cells in columns.items()})


def test_movers_are_marked_and_visitors_do_not_count():
    census = table(ea="1,1,2,2")
    survey = table(ea="1,1,2,2", Weight="2,2,3,3", stratum="x,x,y,y", status="NON MOVER,In-mover,visitor,NON MOVER")
    design = suggested_design(Settings(), (census, survey), "b")
    assert (design.weight, design.stratum, design.cluster, design.residence) == ("Weight", "stratum", "ea", "status")
    assert (design.in_movers, design.out_movers) == (("In-mover",), ())
    (rule,) = design.who_counts
    assert rule.replace(values=tuple(sorted(rule.values))) == Scope("b", "status", ("In-mover", "NON MOVER"))


def test_nothing_is_suggested_from_a_birth_weight_or_a_stray_visitor():
    survey = table(birth_weight="3,4,3", relationship="Head,Child,Visitor")
    assert suggested_design(Settings(), (survey, survey), "a") == Design("survey", "a")
