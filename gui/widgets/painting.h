#pragma once

// Marks that several views draw alike.

#include <QPainter>
#include <vector>

#include "runtime/debug/stops.h"
#include "runtime/profile/profile.h"

namespace qpulab::gui {

void draw_text(QPainter& painter, const QRectF& box, const QColor& colour, const QString& text,
               Qt::Alignment alignment = Qt::AlignLeft);
/// Says why a view has nothing to show.
void draw_placeholder(QPainter& painter, const QRect& box, const QString& text);

/// A bar with a part for issuing and for each stall, which fills the box at `longest` clocks.
void draw_stalls(QPainter& painter, const QRectF& box, const profile::Cost& cost, emulator::Cycle longest);
/// The clocks as a number, then their bar.
void draw_cost(QPainter& painter, const QRect& box, const profile::Cost& cost, emulator::Cycle longest);
[[nodiscard]] int cost_width();

/// A disc; a diamond if it has a condition; hollow if it is off.
void draw_breakpoint(QPainter& painter, const QRectF& box, const debug::Breakpoint& breakpoint);
/// Where a QPU stands: solid for the one in focus.
void draw_arrow(QPainter& painter, const QRectF& box, bool is_in_focus);

/// Whole, round numbers from `from` to `to`, no more than about `most` of them.
[[nodiscard]] std::vector<double> round_ticks(double from, double to, double most);

}  // namespace qpulab::gui
