#include "gui/panels/assembly_panel.h"

#include <QContextMenuEvent>
#include <map>

#include "gui/panels/code_menu.h"
#include "gui/panels/listing_view.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

class AssemblyPanel::View : public ListingView {
public:
    explicit View(Models& models) : models_(models) { setObjectName("assembly"); }

    std::multimap<std::uint32_t, unsigned> qpus;  ///< By the instruction that each is at.

private:
    void paint_marks(QPainter& painter, int row, const QRect& box) override {
        const auto [first, last] = qpus.equal_range(row);
        const bool has_focus =
            std::any_of(first, last, [&](const auto& at) { return at.second == models_.debugger.focus(); });
        if (has_focus || models_.selection.instructions().contains(row)) {
            painter.fillRect(box, has_focus ? colours().present : colours().linked);
        }
        const QRectF square(0, box.top(), box.height(), box.height());
        if (const auto* breakpoint = models_.debugger.breakpoint_at(static_cast<std::uint32_t>(row))) {
            draw_breakpoint(painter, square, *breakpoint);
        }
        if (first != last) draw_arrow(painter, square.translated(box.height() - 5, 0), has_focus);
    }

    void choose(int row, int x) override {
        const auto instruction = static_cast<std::uint32_t>(row);
        models_.selection.select(instruction, this);
        if (x >= 0 && x < gutter_width()) models_.debugger.toggle_breakpoint(instruction);
    }

    [[nodiscard]] QString tip_at(int row, int x) const override {
        QStringList here;
        for (auto [at, last] = qpus.equal_range(row); at != last; ++at) here << QString::number(at->second);
        return ListingView::tip_at(row, x) + (here.empty() ? "" : "\nNext for QPU " + here.join(", "));
    }

    void contextMenuEvent(QContextMenuEvent* event) override {
        if (current_row() < 0) return;
        QMenu menu(this);
        add_code_actions(menu, models_.debugger, static_cast<std::uint32_t>(current_row()));
        menu.exec(event->globalPos());
    }

    Models& models_;
};

AssemblyPanel::AssemblyPanel(Models& models) : models_(models), view_(new View(models)) {
    add(view_, 1);
    add(legend_);
    view_->set_placeholder("There is no code until the launch builds.");
    refresh_on(models.project, &Project::surveyed);
    refresh_on(models.debugger, &Debugger::stops_changed);
    connect(&models.debugger, &Debugger::moved, this, [this] {
        const auto& present = models_.debugger.present();
        row_to_reveal_ = present ? present->frame(models_.debugger.focus()).instruction() : std::nullopt;
        invalidate();
    });
    connect(&models.selection, &Selection::changed, this, [this](const QObject* origin) {
        const std::set<std::uint32_t>& marked = models_.selection.instructions();
        const auto is_in_sight = [&](std::uint32_t row) { return view_->is_in_sight(static_cast<int>(row)); };
        if (origin != view_) view_->set_current_row(-1);
        if (!marked.empty() && std::ranges::none_of(marked, is_in_sight)) row_to_reveal_ = *marked.begin();
        invalidate();
    });
}

void AssemblyPanel::refresh() {
    const Project::Findings& findings = models_.project.findings();
    view_->show_code(findings);
    legend_->set_entries(findings.survey ? Legend::causes("Whole run:", findings.survey->total)
                                         : std::vector<Legend::Entry>{});
    view_->qpus.clear();
    const auto& present = models_.debugger.present();
    for (unsigned qpu = 0; present && qpu < emulator::qpu_count; ++qpu) {
        if (const auto instruction = present->frame(qpu).instruction()) view_->qpus.emplace(*instruction, qpu);
    }
    if (const auto row = std::exchange(row_to_reveal_, {})) view_->reveal(static_cast<int>(*row));
}

}  // namespace qpulab::gui
