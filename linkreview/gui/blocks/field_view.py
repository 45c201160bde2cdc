"""What each field contributes to a pair's weight."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from linkreview.engine.model.link_model import FieldTable, LinkModel
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import Choice, column, row
from linkreview.gui.widgets.table import Index, LazyTable
from linkreview.gui.widgets.text import Label

_HEADERS = ("Field", "How the values compare", "m, of links", "u, of others", "Weight", "Against or for")
# A level that fewer than this share of both links and other pairs have is listed only with its own field.
_HARDLY_OCCURS = 0.005
_MOST_DEPENDENCIES = 6


class _Bars(QStyledItemDelegate):
    """Bars on one scale, from a line at no evidence."""

    weights: tuple[float, ...] = ()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        area = QRectF(option.rect).adjusted(6, 0, -6, 0)
        low, high, weight = min(*self.weights, -1), max(*self.weights, 1), self.weights[index.row()]
        scale = area.width() / (high - low)
        zero = area.left() - low * scale
        bar = QRectF(zero, area.top() + 6, weight * scale, area.height() - 12).normalized()
        painter.fillRect(bar, QColor(colours().series[0 if weight > 0 else 1]))
        painter.fillRect(QRectF(zero, area.top(), 1, area.height()), QColor(colours().border))


class FieldView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table = LazyTable("What each field contributes")
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._bars = _Bars(self)
        self.table.setItemDelegateForColumn(len(_HEADERS) - 1, self._bars)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.field = Choice("Which levels are listed", {}, lambda _: self._list_levels())
        self.field.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.dependencies = Label(role="muted", wrap=True)
        self._tables: tuple[FieldTable, ...] = ()
        self.setLayout(column(row(self.field, (self.dependencies, 1)), (self.table, 1)))

    def show_model(self, model: LinkModel) -> None:
        self._tables = model.tables
        self.field.set_options(
            {None: "Usual levels of every field"} | {name: f"All of {name[:30]}" for name in model.names}
        )
        self._list_levels()
        named = [f"{first} and {second}" for first, second, _ in model.dependencies]
        if len(named) > _MOST_DEPENDENCIES:
            named[_MOST_DEPENDENCIES - 1 :] = [f"{len(named) - _MOST_DEPENDENCIES + 1} weaker pairs"]
        self.dependencies.setText(
            f"Fields that depend on each other, and are not counted twice: {'; '.join(named)}."
            if named
            else "No fields were found to depend on each other."
        )

    def _list_levels(self) -> None:
        rows, weights, chosen = [], [], self.field.value
        for field in self._tables:
            # Level 0 is "missing", which reads best after the others.
            levels = [*range(1, len(field.level_names)), 0]
            if chosen != field.name:
                levels = [
                    level for level in levels if not chosen and max(field.m[level], field.u[level]) > _HARDLY_OCCURS
                ]
            for place, level in enumerate(levels):
                weight = round(float(field.weights[level]), 1) + 0.0
                shares = _share(field.m[level]), _share(field.u[level])
                rows.append(("" if place else field.name, field.level_names[level], *shares, f"{weight:+.1f}", ""))
                weights.append(weight)
        self._bars.weights = tuple(weights)
        self.table.show_list(_HEADERS, rows, right=(2, 3, 4))
        # The longest names give way, so that the bars stay in view.
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)


def _share(share: float) -> str:
    if share >= 0.001 or share <= 0:
        return f"{share:.1%}"
    return f"1 in {float(f'{1 / share:.2g}'):,.0f}" if share > 1e-6 else f"{share:.0e}"
