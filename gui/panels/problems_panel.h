#pragma once

#include "gui/model/models.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// The messages of the latest build, and the diagnostics of its run. A click goes to the place, or to the moment.
class ProblemsPanel : public Panel {
public:
    ProblemsPanel(Models& models, std::function<void(const SourcePosition&)> go_to_source);

    [[nodiscard]] std::size_t count() const;

private:
    void refresh() override;
    [[nodiscard]] std::vector<runtime::Diagnostic> diagnostics() const;

    Models& models_;
    Table* table_ = new Table("problems");
};

}  // namespace qpulab::gui
