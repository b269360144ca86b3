#pragma once

#include <functional>
#include <memory>

#include "gui/widgets/canvas.h"
#include "runtime/debug/lives.h"

namespace qpulab::gui {

/// The pressure over all of the code, against its limits.
class PressureChart : public Canvas {
public:
    PressureChart();
    void show_chart(std::shared_ptr<const debug::LifeChart> chart, int current_row);

    std::function<void(int row)> on_clicked;

protected:
    void paint(QPainter& painter) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override { mousePressEvent(event); }

private:
    [[nodiscard]] QRectF plot() const;
    [[nodiscard]] QPointF point_of(double row, double count) const;
    void paint_axes(QPainter& painter) const;

    std::shared_ptr<const debug::LifeChart> chart_;
    std::uint32_t top_ = 1;  ///< The count at the top of the plot.
    int current_row_ = -1;
};

}  // namespace qpulab::gui
