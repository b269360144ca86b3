#pragma once

#include <QLineEdit>

#include "gui/model/models.h"
#include "gui/panels/data_table.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

/// The source's variables, with a column for each work-item on the QPU in focus.
class VariablesPanel : public Panel {
public:
    explicit VariablesPanel(Models& models);

private:
    struct Scalar {
        const isa::Variable* variable = nullptr;
        runtime::Component component;
        QString name;
    };

    void refresh() override;
    void list_scalars(const debug::Frame& frame);
    [[nodiscard]] Cell cell_at(int row, int lane) const;

    Debugger& debugger_;
    DataTable* table_;
    QLineEdit* filter_ = new QLineEdit;
    QLabel* note_ = make_note();
    // The frames refer to the presents.
    std::shared_ptr<const Present> present_;
    std::shared_ptr<const Present> previous_;
    std::optional<debug::Frame> now_;
    std::optional<debug::Frame> before_;
    std::vector<Scalar> scalars_;
};

}  // namespace qpulab::gui
