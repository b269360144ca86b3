#pragma once

#include <QMenu>
#include <QToolBar>

#include "gui/model/models.h"

namespace qpulab::gui {

/// Adds the commands that move through the launch. With Shift, each key goes backwards.
void add_run_controls(QMenu& menu, QToolBar& bar, Models& models);

}  // namespace qpulab::gui
