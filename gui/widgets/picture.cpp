#include "gui/widgets/picture.h"

#include <QMouseEvent>
#include <cmath>

#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {
namespace {

/// From dark blue through grey to yellow. It grows steadily lighter, to any eye.
QColor shade_of(double fraction) {
    const auto between = [&](int dark, int light) { return dark + static_cast<int>((light - dark) * fraction); };
    return {between(0, 255), between(24, 234), between(84, 70) + static_cast<int>(170 * fraction * (1 - fraction))};
}

}  // namespace

void Picture::show_values(int columns, std::size_t count, int channels,
                          const std::function<double(std::size_t, int)>& value) {
    count_ = count;
    channels_ = channels;
    std::vector<double> values(count * channels);
    least_ = INFINITY;
    most_ = -INFINITY;
    for (std::size_t at = 0; at < values.size(); ++at) {
        values[at] = value(at / channels, static_cast<int>(at % channels));
        if (!std::isfinite(values[at])) continue;
        least_ = std::min(least_, values[at]);
        most_ = std::max(most_, values[at]);
    }
    image_ = QImage(columns, static_cast<int>((count + columns - 1) / columns), QImage::Format_ARGB32);
    image_.fill(Qt::transparent);
    for (std::size_t index = 0; index < count; ++index) {
        const std::span pixel(&values[index * channels], channels);
        if (!std::ranges::all_of(pixel, [](double part) { return std::isfinite(part); })) continue;
        const auto part = [&](int channel) {
            return static_cast<float>(most_ > least_ ? (pixel[channel] - least_) / (most_ - least_) : 0);
        };
        image_.setPixelColor(static_cast<int>(index % columns), static_cast<int>(index / columns),
                             channels == 1 ? shade_of(part(0)) : QColor::fromRgbF(part(0), part(1), part(2)));
    }
    update();
}

QRectF Picture::frame() const {
    const QRectF room = QRectF(rect()).adjusted(code_width(8), 2 * row_height(), -code_width(22), -8);
    const double scale = std::min(room.width() / image_.width(), room.height() / image_.height());
    return {room.topLeft(), QSizeF(image_.size()) * scale};
}

std::optional<std::size_t> Picture::index_at(QPoint point) const {
    const QRectF box = frame();
    if (image_.isNull() || !box.contains(point)) return std::nullopt;
    const QPointF pixel = (point - box.topLeft()) * image_.width() / box.width();
    const std::size_t index =
        static_cast<std::size_t>(pixel.y()) * image_.width() + static_cast<std::size_t>(pixel.x());
    return index < count_ ? std::optional(index) : std::nullopt;
}

void Picture::paint(QPainter& painter) {
    if (image_.isNull()) return draw_placeholder(painter, rect(), "There is nothing to draw.");
    const QRectF box = frame();
    const double scale = box.width() / image_.width();
    const double line = row_height();
    painter.drawImage(box, image_);
    draw_text(painter, QRectF(box.left(), 0, std::max(box.width(), 60.0), line), colours().faint, "Column",
              Qt::AlignHCenter);
    draw_text(painter, QRectF(0, line - 4, box.left() - 6, line), colours().faint, "Row", Qt::AlignRight);
    for (const double column : round_ticks(0, image_.width() - 1, box.width() / 50)) {
        const double x = box.left() + (column + 0.5) * scale;
        draw_text(painter, QRectF(x - 30, line - 3, 60, line), colours().faint, QString::number(column, 'f', 0),
                  Qt::AlignHCenter);
        painter.drawLine(QLineF(x, box.top() - 3, x, box.top()));
    }
    for (const double row : round_ticks(0, image_.height() - 1, box.height() / 36)) {
        const double y = box.top() + (row + 0.5) * scale;
        draw_text(painter, QRectF(0, y - line / 2, box.left() - 6, line), colours().faint, QString::number(row, 'f', 0),
                  Qt::AlignRight);
        painter.drawLine(QLineF(box.left() - 3, y, box.left(), y));
    }

    const QRectF bar(box.right() + 20, box.top(), 14, std::min(height() - box.top() - 2 * line, 200.0));
    QLinearGradient shades(bar.bottomLeft(), bar.topLeft());
    for (const float at : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F})
        shades.setColorAt(at, channels_ == 1 ? shade_of(at) : QColor::fromRgbF(at, at, at));
    painter.fillRect(bar, shades);
    const QRectF label(bar.right() + 5, bar.top(), code_width(18), line);
    draw_text(painter, label, colours().ink, QString::number(most_));
    draw_text(painter, label.translated(0, bar.height() - line), colours().ink, QString::number(least_));
    draw_text(painter, label.translated(-bar.width() - 5, bar.height() + 4), colours().faint, "Blank: not finite");
}

QString Picture::tip_at(QPoint point) const {
    const auto index = index_at(point);
    return index ? describe(*index) : QString();
}

void Picture::mousePressEvent(QMouseEvent* event) {
    if (const auto index = index_at(event->pos())) on_clicked(*index);
}

}  // namespace qpulab::gui
