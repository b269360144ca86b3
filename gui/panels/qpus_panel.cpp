#include "gui/panels/qpus_panel.h"

#include "emulator/inspection.h"
#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/report/text.h"

namespace qpulab::gui {
namespace {

Cell state_of(const Present& present, unsigned index, const emulator::QpuView& qpu) {
    if (!qpu.running) return {.text = qpu.pc == 0 ? "idle" : "ended", .ink = colours().faint};
    const auto blockage = emulator::Inspection(present.machine()).blockage(index);
    const QString state = qpu.stall ? qt(runtime::describe(*qpu.stall)) : "issuing";
    return {.text = state,
            .tip = blockage    ? "It " + qt(blockage->description)
                   : qpu.stall ? "Stalled: " + state
                               : "About to issue",
            .swatch = colour_of(qpu.stall)};
}

std::vector<Cell> cells_of_qpu(const Present& present, unsigned index) {
    const debug::Frame frame = present.frame(index);
    std::vector<Cell> cells{{.text = QString::number(index)}, state_of(present, index, frame.qpu()), {}, {}, {}};
    if (!frame.instruction()) return cells;
    cells[2] = {.text = address_of(*frame.instruction()),
                .tip = qt(present.build->code.rows()[*frame.instruction()].text),
                .is_number = true};
    if (const auto line = present.build->code.line_of(*frame.instruction())) {
        cells[3] = {.text = QString::number(line->line), .tip = qt(debug::describe(*line)), .is_number = true};
    }
    if (const auto& first = frame.lanes().front().item) {
        const auto active = std::ranges::count_if(frame.lanes(), &debug::Frame::Lane::is_active);
        const QString item = qt(debug::format_item(*present.build, *first));
        cells[4] = {.text = "  " + item,
                    .tip = QString("Lane 0 holds work-item %1\n%2 of 16 lanes are active").arg(item).arg(active)};
    }
    return cells;
}

}  // namespace

QpusPanel::QpusPanel(Models& models) : debugger_(models.debugger) {
    add(table_);
    table_->set_widths({4, 17, 5, 4});
    table_->setSelectionMode(QAbstractItemView::NoSelection);
    table_->on_chosen = [this](int row) { debugger_.set_focus(row); };
    refresh_on(debugger_, &Debugger::moved);
}

void QpusPanel::refresh() {
    if (!debugger_.present()) return table_->show_nothing("Nothing is loaded.");
    std::vector<std::vector<Cell>> rows;
    rows.reserve(emulator::qpu_count);
    for (unsigned qpu = 0; qpu < emulator::qpu_count; ++qpu) rows.push_back(cells_of_qpu(*debugger_.present(), qpu));
    for (Cell& cell : rows[debugger_.focus()]) cell.paper = colours().present;
    rows[debugger_.focus()].front().text += " ▸";
    table_->show_rows({"QPU", "State", "At", "Line", "  Item"}, std::move(rows));
}

}  // namespace qpulab::gui
