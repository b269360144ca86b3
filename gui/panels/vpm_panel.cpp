#include "gui/panels/vpm_panel.h"

#include <QHeaderView>

#include "gui/widgets/theme.h"

namespace qpulab::gui {
namespace {

/// As the launch contract shares the rows out.
QString owner_of(const debug::Build& build, std::uint32_t row) {
    if (!build.launch || !build.launch->dispatch.plan || build.variant.vc4c) return {};
    const runtime::Plan& plan = *build.launch->dispatch.plan;
    const std::uint32_t own_rows = plan.programs() * plan.vpm_rows;
    if (row < own_rows) return QString("QPU %1").arg(row / plan.vpm_rows);
    if (row < own_rows + plan.teams * plan.local_rows)
        return QString("local %1").arg((row - own_rows) / plan.local_rows);
    return row >= isa::vpm_rows - build.variant.shared_vpm_rows ? "mutex" : "";
}

}  // namespace

VpmPanel::VpmPanel(Models& models)
    : debugger_(models.debugger),
      table_(new DataTable("vpm", debugger_)),
      format_(make_format_choice([this] { invalidate(); })) {
    add_bar({format_, make_note("Each row, with whose it is. What the last move changed is in bold."),
             table_->last_write_button(), table_->watch_button()});
    add(table_, 1);
    table_->verticalHeader()->setFont(code_font());
    table_->places_at = [](unsigned row, unsigned column) {
        return DataTable::Places{debug::VpmPlace{row, column}, debug::VpmPlace{row}};
    };
    refresh_on(debugger_, &Debugger::moved);
}

void VpmPanel::refresh() {
    const auto& present = debugger_.present();
    if (!present) return table_->show_nothing("Nothing is loaded.");
    table_->horizontalHeader()->setDefaultSectionSize(code_width(format_->currentIndex() == 0 ? 8 : word_characters) +
                                                      8);
    const auto cell = [this, present, previous = debugger_.previous()](int row, int column) {
        const std::uint32_t word = present->machine().vpm()[row][column];
        return word_cell(word, *format_).changed_if(word != previous->machine().vpm()[row][column]);
    };
    table_->show_contents({lane_numbers(), isa::vpm_rows, cell, [present](int row) {
                               return QString("%1 %2").arg(row, 2).arg(owner_of(*present->build, row));
                           }});
}

}  // namespace qpulab::gui
