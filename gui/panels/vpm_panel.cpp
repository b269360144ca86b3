#include "gui/panels/vpm_panel.h"

#include <QHeaderView>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/debug/units.h"

namespace qpulab::gui {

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
                               return QString("%1 %2").arg(row, 2).arg(
                                   qt(debug::owner_of_vpm_row(*present->build, row)));
                           }});
}

}  // namespace qpulab::gui
