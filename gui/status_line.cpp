#include "gui/status_line.h"

#include "gui/model/text.h"
#include "gui/widgets/panel.h"
#include "runtime/report/quantities.h"

namespace qpulab::gui {

StatusLine::StatusLine(Models& models) : models_(models), stop_(make_note()) {
    stop_->setObjectName("stop");
    cycle_->setObjectName("cycle");
    run_->setObjectName("run");
    QFont bold;
    bold.setBold(true);
    cycle_->setFont(bold);
    cycle_->setContentsMargins(6, 0, 12, 0);
    run_->setContentsMargins(12, 0, 6, 0);
    setSizeGripEnabled(false);
    addWidget(cycle_);
    addWidget(stop_, 1);
    addPermanentWidget(run_);
    enough_ = make_button("Stop Measuring", "Show the clocks and the timeline of the launch so far",
                          [this] { models_.project.stop_surveying(); });
    enough_->setFixedHeight(fontMetrics().height() + 4);
    addPermanentWidget(enough_);
    enough_->hide();
    ticker_.setInterval(100);
    connect(&ticker_, &QTimer::timeout, this, &StatusLine::refresh);
    connect(&models.debugger, &Debugger::status_changed, this, &StatusLine::refresh);
    connect(&models.project, &Project::status_changed, this, &StatusLine::refresh);
    connect(&models.project, &Project::surveyed, this, &StatusLine::refresh);
}

QString StatusLine::describe_run() const {
    const Project& project = models_.project;
    if (project.is_building()) return "Building…";
    if (project.has_failed())
        return project.build() ? "The build failed: this is still the one before" : "The build failed";
    if (!project.build()) return {};
    const auto& survey = project.findings().survey;
    if (!survey)
        return QString("Measuring the whole run: %1 cycles so far…").arg(with_commas(project.surveyed_cycles()));
    const debug::Cycle cycles = survey->report.results.cycles;
    if (!survey->is_whole) return QString("Only the first %1 cycles were measured").arg(with_commas(cycles));
    QString text = QString("Whole run: %1 cycles, %2")
                       .arg(with_commas(cycles), qt(runtime::format_seconds(survey->report.seconds())));
    if (survey->report.failed()) text += ", and it fails";
    if (project.previous_cycles())
        text += "; " + change_from(*project.previous_cycles(), cycles) + " since the last build";
    return text;
}

void StatusLine::refresh() {
    const Debugger& debugger = models_.debugger;
    const auto& present = debugger.present();
    const bool is_measuring = models_.project.build() && !models_.project.findings().survey;
    // A move that ends before the first tick is not worth a flicker.
    const bool is_long_move = debugger.is_moving() && sender() == &ticker_;
    if (!debugger.is_moving() && !is_measuring) {
        ticker_.stop();
    } else if (!ticker_.isActive()) {
        ticker_.start();
    }
    enough_->setVisible(is_measuring && (enough_->isVisible() || sender() == &ticker_));
    run_->setText(describe_run());
    cycle_->setText(present ? "Cycle " + with_commas(is_long_move ? debugger.progress() : present->playback.now())
                            : "");
    stop_->setText(!present ? "" : is_long_move ? "Running… F6 pauses." : qt(present->stop.message).simplified());
    stop_->setToolTip(as_markup(stop_->text()));
}

}  // namespace qpulab::gui
