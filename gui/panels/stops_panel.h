#pragma once

#include "gui/model/models.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// The breakpoints, and then the watchpoints.
class StopsPanel : public Panel {
public:
    explicit StopsPanel(Models& models);

private:
    void refresh() override;
    void edit_current();
    /// Switches it on or off, or with neither removes it.
    void change(int row, std::optional<bool> is_enabled);

    Debugger& debugger_;
    Table* table_ = new Table("stops");
};

}  // namespace qpulab::gui
