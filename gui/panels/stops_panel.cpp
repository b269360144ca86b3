#include "gui/panels/stops_panel.h"

#include <QShortcut>

#include "gui/model/text.h"
#include "gui/panels/code_menu.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

StopsPanel::StopsPanel(Models& models) : debugger_(models.debugger) {
    const auto remove_current = [this] { change(table_->currentIndex().row(), std::nullopt); };
    add(table_, 1);
    add_bar(
        {make_button("Condition…", "Set the chosen breakpoint's condition", [this] { edit_current(); }),
         make_button("Remove", "Remove the chosen one", remove_current),
         make_button("Remove All", "Remove every breakpoint and watchpoint", [this] { debugger_.set_stops({}, {}); }),
         nullptr});
    table_->set_widths({21});
    table_->set_placeholder("Click beside a line or an instruction to set a breakpoint.");
    table_->on_ticked = [this](int row, bool is_ticked) { change(row, is_ticked); };
    table_->on_chosen = [this, &models](int row) {
        if (row < std::ssize(debugger_.breakpoints())) models.selection.select(debugger_.breakpoints()[row].place);
    };
    connect(table_, &QTableView::doubleClicked, this, &StopsPanel::edit_current);
    new QShortcut(QKeySequence::Delete, table_, remove_current, Qt::WidgetShortcut);
    refresh_on(debugger_, &Debugger::stops_changed);
}

void StopsPanel::edit_current() {
    const auto row = static_cast<std::size_t>(table_->currentIndex().row());
    if (row < debugger_.breakpoints().size())
        edit_condition(this, debugger_, debug::CodePlace(debugger_.breakpoints()[row].place));
}

void StopsPanel::change(int row, std::optional<bool> is_enabled) {
    auto breakpoints = debugger_.breakpoints();
    auto watchpoints = debugger_.watchpoints();
    const auto apply = [&](auto& stops, std::ptrdiff_t index) {
        if (index < 0 || index >= std::ssize(stops)) return;
        if (is_enabled) {
            stops[index].is_enabled = *is_enabled;
        } else {
            stops.erase(stops.begin() + index);
        }
    };
    apply(watchpoints, row - std::ssize(breakpoints));
    apply(breakpoints, row);
    debugger_.set_stops(std::move(breakpoints), std::move(watchpoints));
}

void StopsPanel::refresh() {
    std::vector<std::vector<Cell>> rows;
    for (const debug::Breakpoint& breakpoint : debugger_.breakpoints()) {
        const QString fault = debugger_.fault_of(breakpoint);
        rows.push_back(
            {{.text = qt(debug::describe(breakpoint.place)), .is_ticked = breakpoint.is_enabled},
             fault.isEmpty() ? Cell{qt(breakpoint.condition)} : Cell{.text = "⚠ " + fault, .ink = colours().error}});
    }
    for (const auto& [place, is_enabled] : debugger_.watchpoints()) {
        rows.push_back({{.text = qt(debug::describe(place, *debugger_.present()->build)), .is_ticked = is_enabled},
                        {"is written"}});
    }
    table_->show_rows({"Where", "When"}, std::move(rows));
}

}  // namespace qpulab::gui
