#include "gui/panels/passes_panel.h"

#include "gui/model/text.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

PassesPanel::PassesPanel(Models& models, std::function<void(std::size_t)> on_chosen) : project_(models.project) {
    reset_ = make_button("Reset", "Run the passes of the optimisation level, and no others", [this] {
        debug::Request request = *project_.request();
        request.forget_switches();
        project_.rebuild(request);
    });
    add_bar({make_note("A tick recompiles and runs again."), reset_});
    add(table_, 1);
    table_->set_widths({23, 12});
    table_->on_chosen = [on_chosen = std::move(on_chosen)](int row) { on_chosen(row); };
    table_->on_ticked = [this](int row, bool is_on) {
        debug::Request request = *project_.request();
        request.switch_pass(std::string(project_.build()->passes.at(row).name), is_on);
        project_.rebuild(request);
    };
    refresh_on(project_, &Project::status_changed, &Project::found_more);
}

bool PassesPanel::is_ticked(const compiler::PassDescription& pass) const {
    const std::string name(pass.name);
    return pass.is_on != (project_.request()->is_switched(name) != project_.build()->request.is_switched(name));
}

void PassesPanel::refresh() {
    project_.want_pipeline();
    const auto& build = project_.build();
    const auto& pipeline = project_.findings().pipeline;
    reset_->setEnabled(false);
    if (!build || build->passes.empty()) return table_->show_nothing("Only a source that is compiled has passes.");

    std::vector<std::vector<Cell>> rows;
    for (const compiler::PassDescription& pass : build->passes) {
        const auto& [name, summary, is_optional, level, language, is_on] = pass;
        const bool is_switched = project_.request()->is_switched(std::string(name));
        if (is_switched) reset_->setEnabled(true);
        Cell title{.text = (is_optional ? "" : "     ") + qt(name),
                   .tip = qt(summary) + (is_optional ? QString("\nOptional, from -O%1").arg(level) : "\nRequired"),
                   .is_bold = is_switched};
        if (is_optional) title.is_ticked = is_ticked(pass);
        std::vector<Cell>& row = rows.emplace_back(std::vector<Cell>{title, {.is_number = true}, {.is_number = true}});
        if (!pipeline || pipeline->effects.empty()) continue;
        const debug::PassEffect& effect = pipeline->effects[rows.size() - 1];
        const std::size_t added = effect.count(debug::DiffLine::Kind::added);
        const std::size_t removed = effect.count(debug::DiffLine::Kind::removed);
        if (added + removed != 0) row[1] = {.text = QString("+%1 −%2").arg(added).arg(removed), .is_number = true};
        if (effect.starts_ir)
            row[1] = {.text = language == compiler::Language::llvm_ir ? "LLVM IR" : "machine IR",
                      .ink = colours().faint,
                      .is_number = true};
        if (!effect.remarks.empty()) row[2] = {.text = QString::number(effect.remarks.size()), .is_number = true};
    }
    table_->show_rows({"Pass", "Lines of IR", "Remarks"}, std::move(rows));
    if (!table_->currentIndex().isValid()) table_->selectRow(0);
}

}  // namespace qpulab::gui
