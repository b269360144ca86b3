#pragma once

#include "gui/model/debugger.h"
#include "gui/model/project.h"
#include "gui/model/selection.h"

namespace qpulab::gui {

/// All that the panels of one window show.
struct Models {
    Project project;
    Debugger debugger{project};
    Selection selection{project};

    [[nodiscard]] bool is_idle() const { return project.is_idle() && !debugger.is_moving(); }
};

}  // namespace qpulab::gui
