#pragma once

#include "gui/model/models.h"
#include "gui/panels/listing_view.h"
#include "gui/widgets/legend.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// A build that has been pinned, beside the present one.
class BaselinePanel : public Panel {
public:
    explicit BaselinePanel(Models& models);

private:
    class Side;

    void refresh() override;

    Project& project_;
    QPushButton* pin_;
    QPushButton* unpin_;
    Table* figures_ = new Table("comparison");
    std::array<Side*, 2> sides_;
    bool is_following_ = false;
    Legend* legend_ = new Legend;
};

}  // namespace qpulab::gui
