"""The controls that say which record of a cluster is kept, and how its columns are filled."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal

from linkreview.duplicates.merge import MergeRules
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import Choice, row
from linkreview.gui.widgets.text import Label

_KEEP = {"most_complete": "the most complete record", "most_recent": "the most recent record"}
_RULES = {
    "kept": "its own value",
    "most_frequent": "the commonest value",
    "most_complete": "the longest value",
    "most_recent": "the most recent value",
}
_WIDEST_NAME = 170


class RulesCard(Card):
    changed = Signal(object)

    def __init__(self, columns: Sequence[str], rules: MergeRules) -> None:
        super().__init__()
        self.rules = rules
        names = {name: name for name in columns}
        self.keep = Choice("Record to keep", _KEEP, lambda keep: self._change(keep=keep))
        self.rule = Choice("Rule for every column", _RULES, lambda rule: self._change(rule=rule))
        self.column = Choice("Column with a rule of its own", names, lambda _: self._draw())
        self.column_rule = Choice("Rule for that column", {None: "no rule of its own", **_RULES}, self._set_column)
        self.dated_by = Choice("Date of each record", {None: "choose…", **names}, lambda c: self._change(dated_by=c))
        for choice in (self.column, self.dated_by):
            choice.setMaximumWidth(_WIDEST_NAME)
        self._exceptions, self._dated_by_label = Label(role="muted", wrap=True), Label("Recent by")
        self.body.addLayout(
            row(
                Label("Keep"),
                self.keep,
                Label("and give each column"),
                self.rule,
                None,
                self._dated_by_label,
                self.dated_by,
            )
        )
        self.body.addLayout(row(Label("But give the column"), self.column, self.column_rule, (self._exceptions, 1)))
        self._draw()

    def _set_column(self, rule: str | None) -> None:
        by_column = {**self.rules.by_column, self.column.value: rule}
        self._change(by_column={name: rule for name, rule in by_column.items() if rule})

    def _change(self, **changes: Any) -> None:
        self.rules = replace(self.rules, **changes)
        self._draw()
        self.changed.emit(self.rules)

    def _draw(self) -> None:
        rules = self.rules
        self.keep.set_value(rules.keep)
        self.rule.set_value(rules.rule)
        self.column_rule.set_value(rules.by_column.get(self.column.value))
        self.dated_by.set_value(rules.dated_by)
        for widget in (self._dated_by_label, self.dated_by):
            widget.setVisible("most_recent" in (rules.keep, rules.rule, *rules.by_column.values()))
        self._exceptions.setText("; ".join(f"{name}: {_RULES[rule]}" for name, rule in rules.by_column.items()))
