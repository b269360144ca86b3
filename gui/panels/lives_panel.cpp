#include "gui/panels/lives_panel.h"

#include "gui/model/text.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

using debug::Life;

LivesPanel::LivesPanel(Models& models)
    : models_(models),
      stage_(make_choice("Stage", {"After allocation", "Before allocation"}, [this] { invalidate(); })) {
    note_->setObjectName("lives note");
    add_bar({stage_, make_button("Go to Peak", "Go to where the most is live (F4)", [this] { go_to_peak(); }), note_});
    add(overview_);
    add(view_, 1);
    add(legend_);
    values_->set_widths({7, 10, 15, 5, 6});
    overview_->on_clicked = [this](int row) { choose_row(row); };
    view_->on_chosen = [this](int row, const Life* life) { life != nullptr ? choose_life(*life) : choose_row(row); };
    values_->on_chosen = [this](int row) {
        const Life& life = *listed_.at(row);
        if (view_->current_row() < 0) view_->reveal(static_cast<int>(std::max(life.segments.front().begin, 1U) - 1));
        choose_life(life);
    };
    refresh_on(models.project, &Project::built, &Project::found_more);
    refresh_on(models.debugger, &Debugger::moved);
    connect(&models.selection, &Selection::changed, this, [this](const QObject* origin) {
        if (origin == this) return;
        chosen_ = nullptr;
        view_->set_current_row(-1);
        invalidate();
        if (const auto rows = linked_rows(); !rows.empty()) view_->reveal(static_cast<int>(*rows.begin()));
    });
}

void LivesPanel::go_to_peak() {
    if (chart_) choose_row(static_cast<int>(chart_->peak()));
}

void LivesPanel::choose_row(int row) {
    chosen_ = nullptr;
    view_->set_current_row(row);
    if (is_allocated()) {
        models_.selection.select(static_cast<std::uint32_t>(row), this);
    } else if (const auto line = models_.project.build()->code.resolve(chart_->rows[row].line)) {
        models_.selection.select(*line, this);
    }
    invalidate();
}

void LivesPanel::choose_life(const Life& life) {
    chosen_ = &life;
    std::set<debug::FileLine> lines;
    std::set<std::uint32_t> instructions;
    for (const Life::Mark& mark : life.marks) {
        if (const auto line = models_.project.build()->code.resolve(chart_->rows[mark.row].line)) lines.insert(*line);
    }
    // A value keeps its number through allocation.
    const std::vector<Life>& allocated = models_.project.findings().lives->lives;
    for (const Life& other : allocated) {
        if (is_allocated() ? &other != &life : other.value != life.value) continue;
        for (const Life::Mark& mark : other.marks) instructions.insert(mark.row);
    }
    models_.selection.mark(std::move(lines), std::move(instructions), this);
    invalidate();
}

std::set<std::uint32_t> LivesPanel::linked_rows() const {
    if (is_allocated()) return models_.selection.instructions();
    std::set<std::uint32_t> rows;
    if (chosen_ != nullptr) {
        for (const Life::Mark& mark : chosen_->marks) rows.insert(mark.row);
    }
    for (std::uint32_t row = 0; chart_ && models_.project.build() && chosen_ == nullptr && row < chart_->rows.size();
         ++row) {
        const auto line = models_.project.build()->code.resolve(chart_->rows[row].line);
        if (line && models_.selection.lines().contains(*line)) rows.insert(row);
    }
    return rows;
}

void LivesPanel::refresh() {
    const Project::Findings& findings = models_.project.findings();
    if (!is_allocated()) models_.project.want_pipeline();
    std::shared_ptr<const debug::LifeChart> chart = findings.lives;
    if (!is_allocated()) chart = {findings.pipeline, findings.pipeline ? &findings.pipeline->unallocated : nullptr};
    view_->set_placeholder(!findings.build ? "Nothing is loaded."
                           : !chart        ? "Compiling…"
                                           : "There is no machine IR for this program.");
    if (chart && chart->rows.empty()) chart = nullptr;
    if (chart != chart_) {
        chart_ = chart;
        chosen_ = nullptr;
        view_->set_current_row(-1);
        view_->show_chart(chart_, is_allocated());
    }

    const auto& present = models_.debugger.present();
    const int row = view_->current_row();
    view_->set_marks(chosen_, linked_rows(),
                     present && is_allocated() ? present->frame(models_.debugger.focus()).instruction() : std::nullopt);
    overview_->show_chart(chart_, row);
    legend_->set_entries(LifeView::key(is_allocated()));
    list_values();

    QStringList counts;
    for (std::size_t series = 0; chart_ && row >= 0 && series < chart_->pressures.size(); ++series) {
        const auto& [name, limit, live] = chart_->pressures[series];
        counts << QString("%1 %2 of %3").arg(qt(name)).arg(live[row]).arg(limit);
    }
    const bool is_peak = !counts.empty() && chart_->total_at(row) == chart_->total_at(chart_->peak());
    note_->setText(chosen_ != nullptr ? describe(*chosen_, *chart_)
                   : counts.empty()   ? "Click an instruction to list what is live there, or a bar to mark its uses."
                                      : (is_peak ? "At the peak: " : "Live here: ") + counts.join(", "));
}

/// The longest lives come first, since those are what make the pressure.
void LivesPanel::list_values() {
    listed_.clear();
    if (!chart_ || chart_->lives.empty()) return values_->show_nothing("Only code from qpulab's compiler has values.");
    const int row = view_->current_row();
    std::multimap<std::uint32_t, const Life*, std::greater<>> by_length;
    for (const Life& life : chart_->lives) {
        if (row < 0 || life.is_live_at(row) || &life == chosen_) by_length.emplace(life.length(), &life);
    }
    for (const auto& [length, life] : by_length) listed_.push_back(life);
    const auto cell = [chart = chart_, listed = listed_](int index, int column) {
        const Life& life = *listed[index];
        const auto count = [](std::uint32_t number) { return number == 0 ? QString() : QString::number(number); };
        const QStringList texts{qt(life.name()),
                                qt(life.variables),
                                qt(chart->places_of(life)),
                                count(life.length()),
                                count(life.length_for_masks()),
                                count(life.count(Life::Mark::Kind::reload))};
        return Cell{.text = texts[column], .tip = describe(life, *chart), .is_number = column >= 3};
    };
    values_->set_placeholder("Nothing is live here.");
    values_->show_contents(
        {{"Value", "Variable", "In", "Live", "Masks", "Reloads"}, static_cast<int>(listed_.size()), cell});
    const auto chosen = std::ranges::find(listed_, chosen_);
    values_->setCurrentIndex(values_->model()->index(static_cast<int>(chosen - listed_.begin()), 0));
}

}  // namespace qpulab::gui
