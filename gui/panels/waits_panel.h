#pragma once

#include "gui/model/models.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// Who waits for whom, as a graph and in words.
class WaitsPanel : public Panel {
public:
    explicit WaitsPanel(Models& models);

private:
    class Graph;

    void refresh() override;

    Debugger& debugger_;
    Graph* graph_;
    Table* table_ = new Table("waits");
};

}  // namespace qpulab::gui
