#include "gui/panels/timeline_panel.h"

#include "gui/model/text.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

TimelinePanel::TimelinePanel(Models& models) : project_(models.project), view_(new TimelineView(models)) {
    QLabel* range = make_note();
    view_->on_range_changed = [this, range] {
        range->setText(QString("Cycles %1 to %2. The wheel zooms, a drag pans, and a click goes to that cycle.")
                           .arg(with_commas(std::llround(view_->from())), with_commas(std::llround(view_->to()))));
    };
    add_bar({make_button("Zoom In", "About the present cycle", [this] { view_->zoom(4); }),
             make_button("Zoom Out", "About the present cycle", [this] { view_->zoom(0.25); }),
             make_button("Fit", "Show the whole launch", [this] { view_->fit(); }), range});
    add(view_, 1);
    add(legend_);
    refresh_on(project_, &Project::built, &Project::surveyed, &Project::found_more);
}

void TimelinePanel::refresh() {
    project_.want_overview();
    view_->redraw();
    const auto& survey = project_.findings().survey;
    if (!survey) return legend_->set_entries({});
    // A unit's work has the colour of the stall that it can cause.
    profile::Cost causes = survey->total;
    const auto& overview = project_.findings().overview;
    for (std::size_t track = emulator::qpu_count; overview && track < overview->tracks().size(); ++track) {
        const debug::Shares whole = overview->columns(track, 0, static_cast<double>(overview->end()), 1).front();
        for (std::size_t stall = 0; stall < emulator::stall_count; ++stall)
            causes.stalls.at(stall) += whole.stalls.at(stall) > 0 ? 1 : 0;
    }
    std::vector<Legend::Entry> entries = Legend::causes("A QPU's cause of stall, or a unit's work:", causes);
    entries.push_back({"Blank is idle."});
    legend_->set_entries(std::move(entries));
}

}  // namespace qpulab::gui
