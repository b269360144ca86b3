#pragma once

#include <QImage>
#include <functional>

#include "gui/widgets/canvas.h"

namespace qpulab::gui {

/// An array as pixels, as large as fits, with axes and a scale.
class Picture : public Canvas {
public:
    /// `channels` is 1, for a scale of colours, or 3 for red, green and blue.
    void show_values(int columns, std::size_t count, int channels,
                     const std::function<double(std::size_t, int)>& value);

    std::function<QString(std::size_t index)> describe;
    std::function<void(std::size_t index)> on_clicked;

protected:
    void paint(QPainter& painter) override;
    [[nodiscard]] QString tip_at(QPoint point) const override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] QRectF frame() const;
    [[nodiscard]] std::optional<std::size_t> index_at(QPoint point) const;

    QImage image_;
    std::size_t count_ = 0;
    int channels_ = 1;
    double least_ = 0;
    double most_ = 0;
};

}  // namespace qpulab::gui
