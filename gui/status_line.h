#pragma once

#include <QLabel>
#include <QStatusBar>
#include <QTimer>

#include "gui/model/models.h"

namespace qpulab::gui {

/// Why the launch has stopped, at which cycle, and what the whole of it takes.
class StatusLine : public QStatusBar {
public:
    explicit StatusLine(Models& models);

private:
    void refresh();
    [[nodiscard]] QString describe_run() const;

    Models& models_;
    QLabel* stop_;
    QLabel* cycle_ = new QLabel;
    QLabel* run_ = new QLabel;
    QWidget* enough_;
    QTimer ticker_;  ///< While work is under way.
};

}  // namespace qpulab::gui
