#pragma once

#include "gui/model/models.h"
#include "gui/panels/data_table.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

/// The 64 rows of the VPM.
class VpmPanel : public Panel {
public:
    explicit VpmPanel(Models& models);

private:
    void refresh() override;

    Debugger& debugger_;
    DataTable* table_;
    QComboBox* format_;
};

}  // namespace qpulab::gui
