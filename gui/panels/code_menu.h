#pragma once

#include <QMenu>

#include "gui/model/debugger.h"

namespace qpulab::gui {

/// Adds what can be done at a line or an instruction.
void add_code_actions(QMenu& menu, Debugger& debugger, const debug::CodePlace& place);

/// Asks for a breakpoint's condition, and sets the breakpoint if there is none there yet.
void edit_condition(QWidget* parent, Debugger& debugger, const debug::CodePlace& place);

}  // namespace qpulab::gui
