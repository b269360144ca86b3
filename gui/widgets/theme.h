#pragma once

#include <QColor>
#include <QFont>
#include <optional>

#include "emulator/results.h"

namespace qpulab::gui {

enum class Theme : bool { light, dark };

void apply_theme(Theme theme);
[[nodiscard]] Theme current_theme();

/// The hues are from Paul Tol's schemes and Okabe and Ito's, which stay apart under each kind of colour blindness.
/// Nothing depends on telling red from green.
struct Colours {
    QColor paper;
    QColor margin;
    QColor rule;
    QColor ink;
    QColor faint;
    QColor accent;
    QColor error;
    QColor warning;
    // Behind text.
    QColor present;
    QColor linked;
    QColor changed;
    QColor added;
    QColor removed;
    // Source text.
    QColor keyword;
    QColor number;
    QColor comment;
};

[[nodiscard]] const Colours& colours();

/// Of issuing, if there is no stall. The two stalls of the TMU share one, and so do those of the VPM.
[[nodiscard]] QColor colour_of(std::optional<emulator::Stall> stall);
/// Of the accumulators, file A, file B and the spill slots.
[[nodiscard]] QColor series_colour(std::size_t series);

[[nodiscard]] QFont code_font();
[[nodiscard]] int code_width(int characters);
[[nodiscard]] int row_height();

}  // namespace qpulab::gui
