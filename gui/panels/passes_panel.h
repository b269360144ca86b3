#pragma once

#include "gui/model/models.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// The pipeline, with a tick box for each optional pass.
class PassesPanel : public Panel {
public:
    PassesPanel(Models& models, std::function<void(std::size_t pass)> on_chosen);

private:
    void refresh() override;
    /// As it has been asked for, which the build may not have caught up with.
    [[nodiscard]] bool is_ticked(const compiler::PassDescription& pass) const;

    Project& project_;
    Table* table_ = new Table("passes");
    QPushButton* reset_;
};

}  // namespace qpulab::gui
