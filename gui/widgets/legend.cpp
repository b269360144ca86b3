#include "gui/widgets/legend.h"

#include "gui/model/text.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"
#include "runtime/report/text.h"

namespace qpulab::gui {
namespace {

constexpr int sample_width = 15;
constexpr int legend_padding = 4;

}  // namespace

Legend::Legend() { fit_height(); }

void Legend::set_entries(std::vector<Entry> entries) {
    entries_ = std::move(entries);
    fit_height();
    update();
}

Legend::Entry Legend::swatch(const QString& text, std::function<QColor()> colour) {
    return {text,
            [colour = std::move(colour)](QPainter& painter, const QRectF& box) { painter.fillRect(box, colour()); }};
}

std::vector<Legend::Entry> Legend::causes(const QString& caption, const profile::Cost& cost) {
    std::vector entries{Entry{caption}, swatch("issuing", [] { return colour_of(std::nullopt); })};
    for (std::size_t index = 0; index < emulator::stall_count; ++index) {
        const auto stall = static_cast<emulator::Stall>(index);
        if (cost.stalls.of(stall) != 0)
            entries.push_back(swatch(qt(runtime::describe(stall)), [stall] { return colour_of(stall); }));
    }
    return entries;
}

std::vector<QRect> Legend::lay_out() const {
    std::vector<QRect> boxes;
    QPoint next(legend_padding, legend_padding / 2);
    for (const Entry& entry : entries_) {
        const int length = fontMetrics().horizontalAdvance(entry.text) + (entry.draw ? sample_width : 0) + 10;
        if (next.x() + length > width() && !boxes.empty()) next = {legend_padding, next.y() + row_height()};
        boxes.emplace_back(next, QSize(length, row_height()));
        next.rx() += length;
    }
    return boxes;
}

void Legend::fit_height() { setFixedHeight(entries_.empty() ? 0 : lay_out().back().bottom() + legend_padding / 2); }

void Legend::resizeEvent(QResizeEvent* /*event*/) { fit_height(); }

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const std::vector<QRect> boxes = lay_out();
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        const auto& [text, draw] = entries_[index];
        const QRect& box = boxes[index];
        if (draw) draw(painter, QRectF(box.left(), box.center().y() - 4, sample_width - 4, 11));
        draw_text(painter, box.adjusted(draw ? sample_width : 0, 0, 0, 0), draw ? colours().ink : colours().faint,
                  text);
    }
}

}  // namespace qpulab::gui
