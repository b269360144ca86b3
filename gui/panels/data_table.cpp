#include "gui/panels/data_table.h"

#include <QContextMenuEvent>
#include <QHeaderView>
#include <QMenu>
#include <bit>

#include "gui/model/text.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

DataTable::DataTable(const QString& name, Debugger& debugger) : Table(name), debugger_(debugger) {
    const auto find_last_write = [this] {
        if (const auto places = current_places()) debugger_.find_last_write(places->cell);
    };
    last_write_ = make_button(
        "Who Last Wrote This?",
        "Go back to the instruction that last wrote the chosen cell. A double click does the same.", find_last_write);
    watch_ = make_button("Watch", "Stop whenever the chosen cell is written", [this] {
        if (const auto places = current_places()) debugger_.watch(places->cell);
    });
    last_write_->setEnabled(false);
    watch_->setEnabled(false);
    connect(this, &QTableView::doubleClicked, this, find_last_write);
    setSelectionBehavior(SelectItems);
    setShowGrid(true);
    horizontalHeader()->setDefaultSectionSize(code_width(word_characters) + 8);
}

std::optional<DataTable::Places> DataTable::current_places() const {
    const QModelIndex at = currentIndex();
    return at.isValid() && debugger_.present() ? places_at(at.row(), at.column()) : std::nullopt;
}

void DataTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    Table::currentChanged(current, previous);
    last_write_->setEnabled(current_places().has_value());
    watch_->setEnabled(last_write_->isEnabled());
}

void DataTable::contextMenuEvent(QContextMenuEvent* event) {
    const auto places = current_places();
    if (!places) return;
    QMenu menu(this);
    for (const debug::DataPlace& place : {places->cell, places->row}) {
        const QString name = qt(debug::describe(place, *debugger_.present()->build)).replace('&', "&&");
        menu.addAction("Go to the Last Write of " + name, [this, place] { debugger_.find_last_write(place); });
        menu.addAction("Watch " + name, [this, place] { debugger_.watch(place); });
        menu.addSeparator();
    }
    menu.exec(event->globalPos());
}

QComboBox* make_format_choice(std::function<void()> on_chosen) {
    return make_choice("Format", {"Hex", "Integer", "Float"}, std::move(on_chosen));
}

Cell word_cell(std::uint32_t word, const QComboBox& format) {
    const auto real = std::bit_cast<float>(word);
    const QStringList forms{hex(word, 8), QString::number(static_cast<std::int32_t>(word)),
                            fitted(real, isa::ScalarType::f32)};
    return {
        .text = forms.at(format.currentIndex()),
        .tip = QString("0x%1\n%2\n%3").arg(forms[0], forms[1], qt(runtime::format_scalar(real, isa::ScalarType::f32))),
        .is_number = true};
}

QStringList lane_numbers() {
    QStringList numbers;
    for (unsigned lane = 0; lane < emulator::lane_count; ++lane) numbers << QString::number(lane);
    return numbers;
}

}  // namespace qpulab::gui
