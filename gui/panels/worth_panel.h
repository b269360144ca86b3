#pragma once

#include "gui/model/models.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

/// A bar for the cycles that each optional pass saves.
class WorthPanel : public Panel {
public:
    explicit WorthPanel(Models& models);

private:
    class Chart;

    void refresh() override;

    Project& project_;
    Chart* chart_;
    QLabel* note_ = make_note();
};

}  // namespace qpulab::gui
