#pragma once

#include "gui/model/models.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// The TMU queues, the DMA transfers, the mutex and the semaphores, and the caches.
class UnitsPanel : public Panel {
public:
    explicit UnitsPanel(Models& models);

private:
    void refresh() override;

    Debugger& debugger_;
    Table* lookups_ = new Table("lookups");
    Table* transfers_ = new Table("transfers");
    Table* locks_ = new Table("locks");
    Table* caches_ = new Table("caches");
};

}  // namespace qpulab::gui
