#pragma once

#include <QIcon>
#include <cstdint>

namespace qpulab::gui {

enum class Glyph : std::uint8_t { run, pause, restart, step_line, step_instruction, step_cycle, run_to, build, chip };

/// Drawn at whatever size it is shown, in the theme's colours. A mirrored one points backwards.
[[nodiscard]] QIcon icon_of(Glyph glyph, bool is_mirrored = false);

}  // namespace qpulab::gui
