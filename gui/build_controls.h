#pragma once

#include <QToolBar>

#include "gui/model/project.h"

namespace qpulab::gui {

/// Adds the choices of level, board, checks and captured launch. Each builds again at once.
void add_build_controls(QToolBar& bar, Project& project);

}  // namespace qpulab::gui
