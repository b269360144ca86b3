#include "gui/widgets/painting.h"

#include <cmath>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {
namespace {

constexpr int cost_digits = 7;
constexpr int cost_bar_width = 38;
constexpr int cause_letters = 5;

void draw_shape(QPainter& painter, const QColor& colour, bool is_solid, const std::function<void()>& draw) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 1.2));
    painter.setBrush(is_solid ? QBrush(colour) : QBrush());
    draw();
    painter.restore();
}

}  // namespace

void draw_text(QPainter& painter, const QRectF& box, const QColor& colour, const QString& text,
               Qt::Alignment alignment) {
    painter.setPen(colour);
    painter.drawText(box, static_cast<int>(alignment | Qt::AlignVCenter), text);
}

void draw_placeholder(QPainter& painter, const QRect& box, const QString& text) {
    painter.setFont(QFont());
    painter.setPen(colours().faint);
    painter.drawText(box.adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
}

void draw_stalls(QPainter& painter, const QRectF& box, const profile::Cost& cost, emulator::Cycle longest) {
    double x = box.left();
    const auto add = [&](emulator::Cycle clocks, std::optional<emulator::Stall> stall) {
        if (clocks == 0) return;
        const double width = box.width() * static_cast<double>(clocks) / static_cast<double>(longest);
        painter.fillRect(QRectF(x, box.top(), width, box.height()), colour_of(stall));
        x += width;
    };
    add(cost.issuing(), std::nullopt);
    for (std::size_t stall = 0; stall < emulator::stall_count; ++stall) {
        add(cost.stalls.at(stall), static_cast<emulator::Stall>(stall));
    }
}

int cost_width() { return code_width(cost_digits + cause_letters) + cost_bar_width + 4; }

void draw_cost(QPainter& painter, const QRect& box, const profile::Cost& cost, emulator::Cycle longest) {
    if (cost.clocks() == 0) return;
    const int bar_left = box.left() + box.width() - cost_bar_width - code_width(cause_letters) - 2;
    // The chief stall is named, if it has a quarter of the clocks.
    constexpr std::array<const char*, emulator::stall_count> names{"fetch", "unif", "TMU", "TMU",   "SFU", "VPM",
                                                                   "VPM",   "VDR",  "VDW", "mutex", "sem"};
    const auto* chief = std::ranges::max_element(cost.stalls);
    if (4 * *chief >= cost.clocks())
        draw_text(painter, box.adjusted(bar_left - box.left() + cost_bar_width, 0, 0, 0), colours().faint,
                  names.at(chief - cost.stalls.begin()));
    draw_text(painter, QRect(box.left(), box.top(), bar_left - box.left() - 5, box.height()), colours().faint,
              abbreviated(static_cast<double>(cost.clocks())), Qt::AlignRight);
    draw_stalls(painter, QRectF(bar_left, box.top() + 3, cost_bar_width - 3, box.height() - 5), cost, longest);
}

void draw_breakpoint(QPainter& painter, const QRectF& box, const debug::Breakpoint& breakpoint) {
    const QPointF centre = box.center();
    const double radius = box.height() * 0.28;
    draw_shape(painter, colours().error, breakpoint.is_enabled, [&] {
        if (breakpoint.condition.empty()) return painter.drawEllipse(centre, radius, radius);
        const double reach = radius * 1.25;
        painter.drawPolygon(QPolygonF({{0, -reach}, {reach, 0}, {0, reach}, {-reach, 0}}).translated(centre));
    });
}

void draw_arrow(QPainter& painter, const QRectF& box, bool is_in_focus) {
    const double reach = box.height() * 0.26;
    draw_shape(painter, is_in_focus ? colours().ink : colours().faint, is_in_focus, [&] {
        painter.drawPolygon(
            QPolygonF({{-reach * 0.8, -reach}, {reach * 0.8, 0}, {-reach * 0.8, reach}}).translated(box.center()));
    });
}

std::vector<double> round_ticks(double from, double to, double most) {
    const double least_step = std::max(1.0, (to - from) / std::max(most, 1.0));
    double step = std::pow(10, std::floor(std::log10(least_step)));
    step *= least_step > 5 * step ? 10 : least_step > 2 * step ? 5 : least_step > step ? 2 : 1;
    std::vector<double> ticks;
    for (auto count = std::llround(std::ceil(from / step)); static_cast<double>(count) * step <= to; ++count) {
        ticks.push_back(static_cast<double>(count) * step);
    }
    return ticks;
}

}  // namespace qpulab::gui
