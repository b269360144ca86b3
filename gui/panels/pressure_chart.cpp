#include "gui/panels/pressure_chart.h"

#include <QMouseEvent>

#include "gui/model/text.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

PressureChart::PressureChart() {
    setFixedHeight(8 * row_height());
    setCursor(Qt::CrossCursor);
}

void PressureChart::show_chart(std::shared_ptr<const debug::LifeChart> chart, int current_row) {
    chart_ = std::move(chart);
    current_row_ = current_row;
    top_ = 1;
    if (chart_) {
        for (const auto& [name, limit, live] : chart_->pressures)
            top_ = std::max({top_, limit, std::ranges::max(live)});
    }
    update();
}

QRectF PressureChart::plot() const {
    return QRectF(rect()).adjusted(code_width(8), 10, -code_width(33), -row_height() - 4);
}

QPointF PressureChart::point_of(double row, double count) const {
    const QRectF box = plot();
    const auto rows = static_cast<double>(chart_->rows.size());
    return {box.left() + row / rows * box.width(), box.bottom() - count / top_ * box.height()};
}

void PressureChart::paint_axes(QPainter& painter) const {
    const QRectF box = plot();
    const double line = row_height();
    for (const double count : round_ticks(0, top_, 4)) {
        const QPointF at = point_of(0, count);
        draw_text(painter, QRectF(0, at.y() - line / 2, box.left() - 5, line), colours().faint, QString::number(count),
                  Qt::AlignRight);
        painter.fillRect(QRectF(at, QSizeF(box.width(), 1)), colours().margin);
    }
    for (const double row : round_ticks(0, static_cast<double>(chart_->rows.size()), box.width() / 80)) {
        const QPointF at = point_of(row, 0);
        draw_text(painter, QRectF(at.x() - 30, at.y() + 3, 60, line), colours().faint, QString::number(row),
                  Qt::AlignHCenter);
        painter.drawLine(at, at + QPointF(0, 3));
    }
    painter.drawPolyline(QPolygonF({box.topLeft(), box.bottomLeft(), box.bottomRight()}));
    draw_text(painter, QRectF(box.right() + 24, box.bottom() + 3, width(), line), colours().faint,
              "Instruction, counted from 0");
    painter.save();
    painter.rotate(-90);
    draw_text(painter, QRectF(-box.bottom(), 2, box.height(), line), colours().faint, "Live", Qt::AlignHCenter);
    painter.restore();
}

void PressureChart::paint(QPainter& painter) {
    if (!chart_) return;
    paint_axes(painter);
    const double line = row_height();
    QPointF key(plot().right() + 24, plot().top() + line / 2);
    const auto add_key = [&](const QPen& pen, const QString& text) {
        painter.setPen(pen);
        painter.drawLine(key, key + QPointF(16, 0));
        draw_text(painter, QRectF(key.x() + 22, key.y() - line / 2, width(), line), colours().ink, text);
        key.ry() += line;
    };
    for (std::size_t series = 0; series < chart_->pressures.size(); ++series) {
        const auto& [name, limit, live] = chart_->pressures[series];
        const QPen pen(series_colour(chart_->pressures.size() == 1 ? 1 : series), 1.5);
        QPolygonF steps;
        for (std::size_t row = 0; row < live.size(); ++row) {
            steps << point_of(static_cast<double>(row), live[row]) << point_of(static_cast<double>(row + 1), live[row]);
        }
        painter.setPen(QPen(colours().faint, 1, Qt::DashLine));
        painter.drawLine(point_of(0, limit), point_of(static_cast<double>(live.size()), limit));
        painter.setPen(QPen(pen.color(), 1));
        painter.drawPolyline(steps);
        add_key(pen, QString("%1: at most %2 of %3").arg(qt(name)).arg(std::ranges::max(live)).arg(limit));
    }
    add_key(QPen(colours().faint, 1, Qt::DashLine), "Limit");
    const QPointF peak = point_of(chart_->peak() + 0.5, 0);
    draw_text(painter, QRectF(peak.x() - 10, peak.y() - line + 4, 20, line), colours().error, "★", Qt::AlignHCenter);
    draw_text(painter, QRectF(key.x(), key.y() - line / 2, 16, line), colours().error, "★", Qt::AlignHCenter);
    add_key(Qt::NoPen, QString("Peak: %1 in all").arg(chart_->total_at(chart_->peak())));
    painter.setPen(colours().ink);
    if (current_row_ >= 0) painter.drawLine(point_of(current_row_ + 0.5, 0), point_of(current_row_ + 0.5, top_));
}

void PressureChart::mousePressEvent(QMouseEvent* event) {
    if (!chart_ || event->position().x() > plot().right() + 10) return;
    const auto rows = static_cast<int>(chart_->rows.size());
    on_clicked(
        std::clamp(static_cast<int>((event->position().x() - plot().left()) / plot().width() * rows), 0, rows - 1));
}

}  // namespace qpulab::gui
