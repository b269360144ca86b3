#pragma once

#include <QCheckBox>

#include "gui/model/models.h"
#include "gui/widgets/panel.h"
#include "gui/widgets/table.h"

namespace qpulab::gui {

/// What one pass did to the IR, and its remarks.
class DiffPanel : public Panel {
public:
    explicit DiffPanel(Models& models);

    /// By its place in Build::passes.
    void show_pass(std::size_t pass);

private:
    class View;

    void refresh() override;
    [[nodiscard]] const debug::PassEffect* effect() const;

    Models& models_;
    std::size_t pass_ = 0;
    View* view_;
    Table* remarks_ = new Table("remarks");
    QLabel* note_ = make_note();
    QCheckBox* shows_all_ = new QCheckBox("Unchanged lines too");
};

}  // namespace qpulab::gui
