#pragma once

#include <QCheckBox>

#include "gui/model/models.h"
#include "gui/panels/data_table.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

/// The flags and the registers of the QPU in focus, lane by lane.
class RegistersPanel : public Panel {
public:
    explicit RegistersPanel(Models& models);

private:
    void refresh() override;

    Debugger& debugger_;
    DataTable* table_;
    QComboBox* format_;
    QCheckBox* shows_all_ = new QCheckBox("Unused registers too");
    QLabel* note_ = make_note();
    std::vector<isa::Storage> registers_;  ///< Of the rows after the flags.
};

}  // namespace qpulab::gui
