#include "gui/model/selection.h"

namespace qpulab::gui {

Selection::Selection(Project& project) : project_(project) {
    connect(&project, &Project::built, this, [this] {
        cursor_.reset();
        clear();
    });
}

void Selection::select(const debug::CodePlace& place, const QObject* origin) {
    cursor_ = place;
    const auto& build = project_.build();
    if (const auto* line = std::get_if<debug::FileLine>(&place)) {
        const auto instructions = build ? build->code.instructions_of(*line) : std::vector<std::uint32_t>{};
        return mark({*line}, {instructions.begin(), instructions.end()}, origin);
    }
    const std::uint32_t instruction = std::get<std::uint32_t>(place);
    const auto line = build ? build->code.line_of(instruction) : std::nullopt;
    mark(line ? std::set{*line} : std::set<debug::FileLine>{}, {instruction}, origin);
}

void Selection::select_next_hottest() {
    const auto& survey = project_.findings().survey;
    if (!survey || survey->instructions.empty()) return;
    const std::vector<std::uint32_t> order = survey->hottest_first();
    heat_rank_ = cursor_ == debug::CodePlace(order[heat_rank_ % order.size()]) ? heat_rank_ + 1 : 0;
    select(order[heat_rank_ % order.size()]);
}

void Selection::mark(std::set<debug::FileLine> lines, std::set<std::uint32_t> instructions, const QObject* origin) {
    lines_ = std::move(lines);
    instructions_ = std::move(instructions);
    emit changed(origin);
}

}  // namespace qpulab::gui
