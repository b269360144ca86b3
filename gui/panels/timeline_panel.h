#pragma once

#include "gui/panels/timeline_view.h"
#include "gui/widgets/legend.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

class TimelinePanel : public Panel {
public:
    explicit TimelinePanel(Models& models);

private:
    void refresh() override;

    Project& project_;
    TimelineView* view_;
    Legend* legend_ = new Legend;
};

}  // namespace qpulab::gui
