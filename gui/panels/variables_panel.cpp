#include "gui/panels/variables_panel.h"

#include <QHeaderView>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"
#include "runtime/profile/register_use.h"

namespace qpulab::gui {
namespace {

/// More of an array are listed when the filter names it.
constexpr std::size_t most_scalars_unasked = 16;

QString explain_lanes(const debug::Build& build, unsigned qpu) {
    QString text = QString("QPU %1, by work-item. Those that are masked off show no values.").arg(qpu);
    if (build.variant.tiling == isa::Tiling::row_pairs)
        text = QString("QPU %1. Each lane also runs the work-item below; untick pair-rows to see those.").arg(qpu);
    if (build.variant.tiling == isa::Tiling::items)
        text = QString("QPU %1 runs one work-item, with its vectors across the lanes: Registers shows those.").arg(qpu);
    return text;
}

}  // namespace

VariablesPanel::VariablesPanel(Models& models)
    : debugger_(models.debugger), table_(new DataTable("variables", debugger_)) {
    filter_->setPlaceholderText("Filter by name");
    filter_->setClearButtonEnabled(true);
    filter_->setFixedWidth(code_width(22));
    add_bar({filter_, note_, table_->last_write_button(), table_->watch_button()});
    add(table_, 1);
    table_->verticalHeader()->setFont(code_font());
    table_->verticalHeader()->setMinimumWidth(code_width(16));
    table_->places_at = [this](int row, int lane) -> std::optional<DataTable::Places> {
        const auto storage = now_->storage_of(*scalars_.at(row).variable, scalars_.at(row).component);
        if (!storage || !profile::register_number(*storage)) return std::nullopt;
        const std::string& name = scalars_.at(row).variable->name;
        return {{debug::RegisterPlace{debugger_.focus(), *storage, lane, name},
                 debug::RegisterPlace{debugger_.focus(), *storage, {}, name}}};
    };
    refresh_on(debugger_, &Debugger::moved);
    refresh_on(*filter_, &QLineEdit::textChanged);
}

void VariablesPanel::list_scalars(const debug::Frame& frame) {
    scalars_.clear();
    for (const isa::Variable* variable : frame.variables()) {
        const bool is_inlined = !variable->function.empty() && variable->function != present_->build->name;
        const QString name = qt(is_inlined ? variable->function + "::" + variable->name : variable->name);
        std::vector<runtime::Component> components = runtime::components_of(variable->type);
        if (!debug::is_readable(*variable, *frame.instruction())) components = {{}};
        const bool is_cut = filter_->text().isEmpty() && components.size() > most_scalars_unasked;
        if (is_cut) components.resize(most_scalars_unasked);
        for (const runtime::Component& component : components) {
            const QString path = name + qt(component.path);
            if (path.contains(filter_->text())) scalars_.push_back({variable, component, path});
        }
        if (is_cut) scalars_.back().name += " … (filter for more)";
    }
}

Cell VariablesPanel::cell_at(int row, int lane) const {
    const auto& [variable, component, name] = scalars_[row];
    if (!now_->lanes().at(lane).is_active) {
        // The QPU goes on computing in such a lane, values that its work-item never has.
        return Cell{.text = "off", .tip = "It is masked off. Registers shows what its lane holds.", .is_number = true}
            .dimmed_if(true);
    }
    const auto value = now_->read(*variable, component)[lane];
    if (!value) {
        return {.text = "–",
                .tip = "It is kept nowhere at this instruction. -O0 keeps more.",
                .ink = colours().faint,
                .is_number = true};
    }
    const bool is_pointer = variable->type.name.ends_with('*');
    const auto storage = now_->storage_of(*variable, component);
    const QString place = !storage                                        ? "in memory"
                          : storage->kind == isa::Storage::Kind::constant ? "a constant"
                                                                          : "in " + qt(profile::name_of(*storage));
    const auto address = static_cast<std::uint32_t>(is_pointer ? *value : 0);
    const std::string exact =
        is_pointer ? present_->machine().memory().describe(address) : runtime::format_scalar(*value, component.type);
    const auto earlier = before_->read(*variable, component)[lane];
    const bool has_changed =
        earlier && runtime::format_scalar(*earlier, component.type) != runtime::format_scalar(*value, component.type);
    return Cell{
        .text = is_pointer ? hex(address, 8) : fitted(*value, component.type),
        .tip = QString("%1 = %2\n%3, declared on line %4; %5")
                   .arg(name, qt(exact), qt(variable->type.name), QString::number(variable->declared.line), place),
        .is_number = true}
        .changed_if(has_changed);
}

void VariablesPanel::refresh() {
    present_ = debugger_.present();
    previous_ = debugger_.previous();
    note_->clear();
    if (!present_) return table_->show_nothing("Nothing is loaded.");
    const unsigned qpu = debugger_.focus();
    const debug::Build& build = *present_->build;
    now_.emplace(build, present_->machine(), qpu);
    before_.emplace(build, previous_->machine(), qpu);
    if (build.variant.debug.variables.empty())
        return table_->show_nothing("This program has no variables. See Registers.");
    if (!now_->instruction())
        return table_->show_nothing(QString("QPU %1 is running no program. Go back, or choose another QPU.").arg(qpu));

    list_scalars(*now_);
    note_->setText(explain_lanes(build, qpu));
    QStringList items;
    for (const debug::Frame::Lane& lane : now_->lanes()) {
        items << (lane.item ? qt(debug::format_item(build, *lane.item)) : QString("lane %1").arg(items.size()));
    }
    const bool has_long = std::ranges::any_of(
        scalars_, [](const Scalar& scalar) { return runtime::size_of(scalar.component.type) == 8; });
    table_->horizontalHeader()->setDefaultSectionSize(code_width(has_long ? 2 * word_characters : word_characters + 1) +
                                                      8);
    table_->set_placeholder("No variable has such a name.");
    table_->show_contents({items, static_cast<int>(scalars_.size()),
                           [this](int row, int lane) { return cell_at(row, lane); },
                           [this](int row) { return row < std::ssize(scalars_) ? scalars_[row].name : QString(); }});
    if (const auto lane = present_->stop.lane)
        table_->setCurrentIndex(
            table_->model()->index(std::max(0, table_->currentIndex().row()), static_cast<int>(*lane)));
}

}  // namespace qpulab::gui
