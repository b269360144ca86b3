#pragma once

#include "gui/model/models.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// What each of the 12 QPUs is doing. A click brings one into focus.
class QpusPanel : public Panel {
public:
    explicit QpusPanel(Models& models);

private:
    void refresh() override;

    Debugger& debugger_;
    Table* table_ = new Table("qpus");
};

}  // namespace qpulab::gui
