#include "gui/panels/registers_panel.h"

#include <QHeaderView>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/profile/register_use.h"

namespace qpulab::gui {
namespace {

QString flags_of(const emulator::QpuView& qpu, int lane) {
    const auto letter = [&](std::uint16_t flag, QChar name) { return (flag >> lane & 1) != 0 ? name : QChar(u'·'); };
    return QString("%1 %2 %3").arg(letter(qpu.negative, 'N'), letter(qpu.zero, 'Z'), letter(qpu.carry, 'C'));
}

std::vector<isa::Storage> registers_of(const debug::CodeMap& code, bool wants_all) {
    std::vector<isa::Storage> registers;
    for (unsigned number = 0; number < profile::register_count; ++number) {
        if (wants_all || code.registers_used()[number]) registers.push_back(profile::register_numbered(number));
    }
    return registers;
}

/// `ra3  sum`.
QStringList names_of(const std::vector<isa::Storage>& registers, const debug::Frame& frame) {
    std::map<isa::Storage, std::string> holders = frame.variables_by_storage();
    QStringList names{"flags"};
    for (const isa::Storage& storage : registers)
        names << qt(profile::name_of(storage)).leftJustified(5) + qt(holders[storage]);
    return names;
}

}  // namespace

RegistersPanel::RegistersPanel(Models& models)
    : debugger_(models.debugger),
      table_(new DataTable("registers", debugger_)),
      format_(make_format_choice([this] { invalidate(); })) {
    add_bar({format_, shows_all_, note_, table_->last_write_button(), table_->watch_button()});
    add(table_, 1);
    table_->verticalHeader()->setFont(code_font());
    table_->verticalHeader()->setFixedWidth(code_width(16));
    table_->places_at = [this](int row, int lane) -> std::optional<DataTable::Places> {
        if (row == 0) return std::nullopt;
        const debug::RegisterPlace whole{debugger_.focus(), registers_.at(row - 1)};
        return {{debug::RegisterPlace{whole.qpu, whole.storage, lane}, whole}};
    };
    refresh_on(debugger_, &Debugger::moved);
    refresh_on(*shows_all_, &QCheckBox::toggled);
}

void RegistersPanel::refresh() {
    const auto& present = debugger_.present();
    if (!present) return table_->show_nothing("Nothing is loaded.");
    const debug::Frame frame = present->frame(debugger_.focus());
    registers_ = registers_of(present->build->code, shows_all_->isChecked());
    note_->setText(QString("QPU %1, by lane. What the last move changed is in bold; lanes that are masked off are dim.")
                       .arg(debugger_.focus()));

    const auto cell = [this, now = frame.qpu(), lanes = frame.lanes(),
                       before = debugger_.previous()->machine().qpu(debugger_.focus())](int row, int lane) {
        Cell shown{.text = flags_of(now, lane), .tip = "Negative, zero and carry", .is_number = true};
        bool has_changed = shown.text != flags_of(before, lane);
        if (row != 0) {
            const std::uint32_t word = runtime::register_in(now, registers_[row - 1])[lane];
            shown = word_cell(word, *format_);
            has_changed = word != runtime::register_in(before, registers_[row - 1])[lane];
        }
        return shown.changed_if(has_changed).dimmed_if(!lanes.at(lane).is_active);
    };
    const QStringList names = names_of(registers_, frame);
    table_->show_contents(
        {lane_numbers(), static_cast<int>(names.size()), cell, [names](int row) { return names.value(row); }});
}

}  // namespace qpulab::gui
