#pragma once

#include <QPixmap>

#include "gui/model/models.h"
#include "gui/widgets/canvas.h"

namespace qpulab::gui {

/// A track for each QPU and each unit. The wheel zooms, a drag pans, and a click goes to that cycle.
class TimelineView : public Canvas {
public:
    explicit TimelineView(Models& models);

    /// Takes up what the project has recorded since.
    void redraw();
    void zoom(double factor);
    void fit();

    [[nodiscard]] double from() const { return from_; }
    [[nodiscard]] double to() const { return to_; }
    [[nodiscard]] QPoint point_of(std::size_t track, double time) const;

    std::function<void()> on_range_changed = [] {};

protected:
    void paint(QPainter& painter) override;
    [[nodiscard]] QString tip_at(QPoint point) const override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] const debug::Activity* activity() const;
    [[nodiscard]] QRect plot() const;
    [[nodiscard]] QRectF track_box(std::size_t track) const;
    [[nodiscard]] std::optional<std::size_t> track_at(QPoint point) const;
    [[nodiscard]] double time_at(double x) const;
    [[nodiscard]] double x_of(double time) const;
    void set_range(double from, double length);
    void zoom_about(double time, double factor);
    void paint_tracks(const debug::Activity& shown);
    void paint_axis(QPainter& painter) const;

    Models& models_;
    double cycles_ = 0;
    double from_ = 0;
    double to_ = 0;
    QPixmap tracks_;  ///< Drawn again only when the range or the recording changes.
    std::pair<debug::Cycle, debug::Cycle> detail_asked_;
    QPoint pressed_at_;
    double from_when_pressed_ = 0;
    bool is_dragging_ = false;
};

}  // namespace qpulab::gui
