#pragma once

#include <QPlainTextEdit>

#include "gui/model/models.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

/// What the kernel has printed so far, beside the report that `qpulab run` gives of the whole launch.
class OutputPanel : public Panel {
public:
    explicit OutputPanel(Models& models);

private:
    void refresh() override;

    Models& models_;
    QPlainTextEdit* report_ = new QPlainTextEdit;
    QPlainTextEdit* printed_ = new QPlainTextEdit;
};

}  // namespace qpulab::gui
