#include "gui/panels/baseline_panel.h"

#include <QScrollBar>
#include <QSplitter>

#include "gui/model/text.h"
#include "gui/widgets/canvas.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"
#include "runtime/report/text.h"

namespace qpulab::gui {
namespace {

using Figures = std::vector<std::pair<QString, std::uint64_t>>;

Figures figures_of(const debug::Survey& survey) {
    Figures figures{{"Cycles", survey.report.results.cycles},
                    {"Instructions in the code", survey.report.code.instructions},
                    {"Instructions executed", survey.report.executed.instructions},
                    {"Spills in the code", survey.report.code.spills}};
    for (std::size_t stall = 0; stall < emulator::stall_count; ++stall) {
        figures.emplace_back("Clocks stalled: " + qt(runtime::describe(static_cast<emulator::Stall>(stall))),
                             survey.total.stalls.at(stall));
    }
    return figures;
}

std::vector<std::vector<Cell>> compare(const debug::Survey& baseline, const debug::Survey& current) {
    const Figures before = figures_of(baseline);
    const Figures after = figures_of(current);
    std::vector<std::vector<Cell>> rows;
    for (std::size_t index = 0; index < before.size(); ++index) {
        const auto [old, now] = std::pair(before[index].second, after[index].second);
        if (old + now == 0) continue;
        rows.push_back({{.text = before[index].first, .is_bold = index == 0},
                        {.text = with_commas(old), .is_number = true},
                        {.text = with_commas(now), .is_number = true},
                        {.text = "   " + change_from(old, now),
                         .ink = now > old   ? colours().error
                                : now < old ? colours().accent
                                            : colours().faint,
                         .is_bold = index == 0}});
    }
    return rows;
}

QString summary_of(const debug::Build& build) {
    QStringList parts{qt(build.name)};
    const compiler::Options& options = build.request.compilation;
    for (const std::string& word : options.build_options) parts << qt(word);
    for (const std::string& pass : options.disabled_passes) parts << "without " + qt(pass);
    for (const std::string& pass : options.enabled_passes) parts << "with " + qt(pass);
    return (parts << qt(build.start.machine().board().name)).join(", ");
}

}  // namespace

/// The name of a build, over a bar of all its clocks.
class StallHeading : public Canvas {
public:
    StallHeading() { setFixedHeight(2 * row_height() + 6); }

    QString title;
    profile::Cost total;
    debug::Cycle longest = 0;

private:
    void paint(QPainter& painter) override {
        const QRect line(4, 2, width() - 8, row_height());
        draw_text(painter, line, colours().ink, fontMetrics().elidedText(title, Qt::ElideRight, line.width()));
        const QRect bar = line.translated(0, row_height()).adjusted(0, 1, -code_width(14), -1);
        draw_stalls(painter, bar, total, longest);
        if (longest != 0)
            draw_text(painter, line.translated(0, row_height()), colours().faint,
                      abbreviated(static_cast<double>(total.clocks())) + " clocks", Qt::AlignRight);
    }

    [[nodiscard]] QString tip_at(QPoint /*point*/) const override { return title + '\n' + explain(total, total); }
};

/// Tints the instructions that the other side lacks.
class ComparedListing : public ListingView {
public:
    std::vector<std::uint32_t> matched;  ///< In order. The other side has as many.
    QColor tint;

    /// Brings the other side to the instruction that matches the first in sight here.
    void lead(const ComparedListing& other) const {
        const auto first = std::ranges::lower_bound(matched, verticalScrollBar()->value(), std::less<std::int64_t>());
        if (first == matched.end()) return;
        const int from_top = static_cast<int>(*first) - verticalScrollBar()->value();
        other.verticalScrollBar()->setValue(static_cast<int>(other.matched.at(first - matched.begin())) - from_top);
    }

private:
    void paint_marks(QPainter& painter, int row, const QRect& box) override {
        if (!tint.isValid() || std::ranges::binary_search(matched, static_cast<std::uint32_t>(row))) return;
        painter.fillRect(box, tint);
        draw_text(painter, box.adjusted(6, 0, 0, 0), colours().ink, tint == colours().added ? "+" : "−");
    }
};

class BaselinePanel::Side : public QWidget {
public:
    Side() {
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(heading);
        column->addWidget(listing, 1);
    }

    StallHeading* heading = new StallHeading;
    ComparedListing* listing = new ComparedListing;
};

BaselinePanel::BaselinePanel(Models& models) : project_(models.project), sides_{new Side, new Side} {
    pin_ = make_button("Pin This Build", "Keep it to compare later builds with",
                       [this] { project_.set_baseline(project_.findings()); });
    unpin_ = make_button("Unpin", "Forget the baseline", [this] { project_.set_baseline({}); });
    auto* listings = new QSplitter;
    for (Side* side : sides_) listings->addWidget(side);
    for (const std::size_t index : {0, 1}) {
        connect(sides_.at(index)->listing->verticalScrollBar(), &QScrollBar::valueChanged, this, [this, index] {
            if (std::exchange(is_following_, true)) return;
            sides_.at(index)->listing->lead(*sides_.at(1 - index)->listing);
            is_following_ = false;
        });
    }
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(figures_);
    splitter->addWidget(listings);
    splitter->setSizes({260, 700});
    add_bar({pin_, unpin_, nullptr});
    add(splitter, 1);
    add(legend_);
    figures_->set_widths({32, 14, 14});
    sides_[0]->listing->set_placeholder("Nothing is pinned.");
    refresh_on(project_, &Project::built, &Project::surveyed, &Project::found_more);
}

void BaselinePanel::refresh() {
    const std::array<Project::Measured, 2> both{project_.baseline(), project_.findings()};
    pin_->setEnabled(both[1].survey != nullptr);
    unpin_->setEnabled(both[0].build != nullptr);
    const bool has_both = both[0].build && both[1].build;
    for (Side* side : sides_) side->listing->matched.clear();
    for (const auto& [old_row, new_row] :
         has_both ? debug::match_listings(both[0].build->code.rows(), both[1].build->code.rows()) : debug::Matches{}) {
        sides_[0]->listing->matched.push_back(old_row);
        sides_[1]->listing->matched.push_back(new_row);
    }
    sides_[0]->listing->tint = has_both ? colours().removed : QColor();
    sides_[1]->listing->tint = has_both ? colours().added : QColor();
    // One scale serves both sides.
    profile::Cost sum;
    debug::Cycle longest_total = 0;
    debug::Cycle longest = 0;
    for (const auto& [build, survey] : both) {
        if (!survey) continue;
        sum += survey->total;
        longest_total = std::max(longest_total, survey->total.clocks());
        longest = std::max(longest, survey->longest_instruction());
    }
    for (std::size_t index = 0; index < both.size(); ++index) {
        const auto& [build, survey] = both.at(index);
        StallHeading& heading = *sides_.at(index)->heading;
        heading.title = (index == 0 ? "Baseline" : "This build") + (build ? ": " + summary_of(*build) : "");
        heading.total = survey ? survey->total : profile::Cost{};
        heading.longest = survey ? longest_total : 0;
        heading.update();
        sides_.at(index)->listing->show_code(both.at(index), longest);
    }
    std::vector<Legend::Entry> entries = Legend::causes("Clocks of all QPUs:", sum);
    entries.push_back({"− and + mark what only one side has, registers apart."});
    legend_->set_entries(std::move(entries));
    if (!both[0].survey)
        return figures_->show_nothing(
            "Pin this build. Then edit the source or untick a pass, and see here what changes.");
    if (!both[1].survey) return figures_->show_nothing("Waiting for this build to run…");
    figures_->show_rows({"", "Baseline", "This build", "   Change"}, compare(*both[0].survey, *both[1].survey));
}

}  // namespace qpulab::gui
