#include "gui/panels/worth_panel.h"

#include "gui/model/text.h"
#include "gui/widgets/legend.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/row_view.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

class WorthPanel::Chart : public RowView {
public:
    struct Bar {
        debug::PassWorth worth;
        double saved = 0;  ///< By having the pass on.
    };

    /// Passes that make no difference are left out.
    void show_worths(const std::vector<debug::PassWorth>& worths, debug::Cycle cycles) {
        cycles_ = cycles;
        bars_.clear();
        least_ = 0;
        most_ = 1;
        for (const debug::PassWorth& worth : worths) {
            if (worth.cycles == cycles) continue;
            const double saved = (static_cast<double>(worth.cycles.value_or(cycles)) - static_cast<double>(cycles)) *
                                 (worth.is_on ? 1 : -1);
            bars_.push_back({worth, saved});
            least_ = std::min(least_, saved);
            most_ = std::max(most_, saved);
        }
        std::ranges::stable_sort(bars_, std::greater(), &Bar::saved);
        set_shape(static_cast<int>(bars_.size()), code_width(60), 2 * row_height() + 4);
    }

private:
    [[nodiscard]] int x_of(double saved) const {
        const int left = code_width(22);
        return left +
               static_cast<int>((saved - least_) / (most_ - least_) * (row_box(0).width() - left - code_width(22)));
    }

    [[nodiscard]] std::vector<double> ticks() const {
        return round_ticks(least_, most_, (x_of(most_) - x_of(least_)) / 80.0);
    }

    void paint_heading(QPainter& painter, const QRect& /*box*/) override {
        draw_text(painter, QRect(x_of(least_), 0, x_of(most_) - x_of(least_), row_height()), colours().faint,
                  "Cycles that the pass saves", Qt::AlignHCenter);
        for (const double tick : ticks()) {
            draw_text(painter, QRect(x_of(tick) - 40, row_height(), 80, row_height()), colours().faint,
                      (tick < 0 ? "−" : "") + abbreviated(std::abs(tick)), Qt::AlignHCenter);
        }
    }

    void paint_row(QPainter& painter, int row, const QRect& box) override {
        const auto& [worth, saved] = bars_[row];
        for (const double tick : ticks())
            painter.fillRect(QRect(x_of(tick), box.top(), 1, box.height()),
                             tick == 0 ? colours().faint : colours().margin);
        draw_text(painter, QRect(0, box.top(), code_width(21), box.height()),
                  worth.is_on ? colours().ink : colours().faint, qt(worth.pass), Qt::AlignRight);
        const int end = x_of(std::max(saved, 0.0));
        const QRect bar(QPoint(x_of(std::min(saved, 0.0)), box.top() + 2), QPoint(end, box.bottom() - 2));
        painter.fillRect(bar,
                         QBrush(series_colour(saved >= 0 ? 1 : 2), worth.is_on ? Qt::SolidPattern : Qt::Dense5Pattern));
        const QString label = !worth.cycles ? "fails"
                                            : QString("%1%2, %3")
                                                  .arg(saved < 0 ? "−" : "", with_commas(std::llround(std::abs(saved))),
                                                       percent(std::abs(saved) / static_cast<double>(cycles_)));
        draw_text(painter, box.adjusted(end + 6, 0, 0, 0), colours().ink, label);
    }

    [[nodiscard]] QString tip_at(int row, int /*x*/) const override {
        const debug::PassWorth& worth = bars_[row].worth;
        return QString("%1 %2, the launch ").arg(worth.is_on ? "Without" : "With", qt(worth.pass)) +
               (worth.cycles ? QString("takes %1 cycles: %2")
                                   .arg(with_commas(*worth.cycles), change_from(cycles_, *worth.cycles))
                             : "does not finish");
    }

    std::vector<Bar> bars_;
    debug::Cycle cycles_ = 0;
    double least_ = 0;
    double most_ = 1;
};

WorthPanel::WorthPanel(Models& models) : project_(models.project), chart_(new Chart) {
    chart_->setObjectName("worth");
    auto* legend = new Legend;
    legend->set_entries({Legend::swatch("saves cycles", [] { return series_colour(1); }),
                         Legend::swatch("costs cycles", [] { return series_colour(2); }),
                         {"is off, and would if it were on",
                          [](QPainter& painter, const QRectF& box) {
                              painter.fillRect(box, QBrush(series_colour(1), Qt::Dense5Pattern));
                          }},
                         {"Percentages are of this build's cycles."}});
    add_bar({note_});
    add(chart_, 1);
    add(legend);
    refresh_on(project_, &Project::built, &Project::surveyed, &Project::found_more);
}

void WorthPanel::refresh() {
    const Project::Findings& findings = project_.findings();
    const auto optional =
        findings.build ? std::ranges::count_if(findings.build->passes, &compiler::PassDescription::optional) : 0;
    const bool has_failed = findings.survey && findings.survey->report.failed();
    if (!has_failed) project_.want_worths();
    const bool is_done = std::ssize(findings.worths) == optional;
    chart_->show_worths(findings.worths, findings.survey ? findings.survey->report.results.cycles : 0);
    chart_->set_placeholder(optional == 0 ? "Only a source that is compiled has passes."
                            : has_failed  ? "The launch fails, so its passes cannot be weighed. See Problems."
                            : is_done     ? "No pass changes the cycles."
                                          : "Measuring…");
    note_->setText(
        optional == 0 || has_failed || !findings.survey ? ""
        : is_done
            ? QString("Each of the %1 optional passes was switched alone. %2 make no difference, and are not shown.")
                  .arg(optional)
                  .arg(optional - chart_->row_count())
            : QString("Measured %1 of %2 passes…").arg(findings.worths.size()).arg(optional));
}

}  // namespace qpulab::gui
