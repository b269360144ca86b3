#pragma once

#include "gui/model/models.h"
#include "gui/widgets/legend.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

/// The listing, with the breakpoints and where each QPU stands.
class AssemblyPanel : public Panel {
public:
    explicit AssemblyPanel(Models& models);

private:
    class View;

    void refresh() override;

    Models& models_;
    View* view_;
    Legend* legend_ = new Legend;
    std::optional<std::uint32_t> row_to_reveal_;
};

}  // namespace qpulab::gui
