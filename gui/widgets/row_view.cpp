#include "gui/widgets/row_view.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QToolTip>

#include "gui/model/text.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

RowView::RowView() : row_height_(row_height()) {
    setFont(code_font());
    setFrameShape(QFrame::NoFrame);
    horizontalScrollBar()->setSingleStep(code_width(4));
}

void RowView::set_shape(int rows, int width, int heading_height) {
    rows_ = rows;
    width_ = width;
    heading_height_ = heading_height;
    if (current_ >= rows) current_ = -1;
    fit_scroll_bars();
    viewport()->update();
}

void RowView::set_placeholder(const QString& text) {
    placeholder_ = text;
    viewport()->update();
}

int RowView::rows_in_sight() const { return std::max(1, (viewport()->height() - heading_height_) / row_height_); }

void RowView::fit_scroll_bars() {
    verticalScrollBar()->setRange(0, std::max(0, rows_ - rows_in_sight()));
    verticalScrollBar()->setPageStep(rows_in_sight());
    horizontalScrollBar()->setRange(0, std::max(0, width_ - viewport()->width()));
    horizontalScrollBar()->setPageStep(viewport()->width());
}

void RowView::set_current_row(int row) {
    current_ = row;
    if (row >= 0) reveal(row);
    viewport()->update();
}

bool RowView::is_in_sight(int row) const {
    return row >= verticalScrollBar()->value() && row < verticalScrollBar()->value() + rows_in_sight();
}

void RowView::reveal(int row) {
    const int first = verticalScrollBar()->value();
    if (row == first - 1 || row == first + rows_in_sight()) {
        verticalScrollBar()->setValue(first + (row < first ? -1 : 1));
    } else if (!is_in_sight(row)) {
        verticalScrollBar()->setValue(row - rows_in_sight() / 3);
    }
}

QRect RowView::row_box(int row) const {
    return {0, heading_height_ + (row - verticalScrollBar()->value()) * row_height_,
            std::max(width_, viewport()->width()), row_height_};
}

int RowView::row_at(int y) const {
    const int row = verticalScrollBar()->value() + (y - heading_height_) / row_height_;
    return y >= heading_height_ && row < rows_ ? row : -1;
}

void RowView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    if (rows_ == 0) return draw_placeholder(painter, viewport()->rect(), placeholder_);
    painter.translate(-horizontalScrollBar()->value(), 0);
    const int first = verticalScrollBar()->value();
    const int last = std::min(rows_ - 1, first + rows_in_sight());
    for (int row = first; row <= last; ++row) paint_row(painter, row, row_box(row));
    paint_across(painter, first, last);
    if (current_ >= first && current_ <= last) {
        painter.setPen(colours().accent);
        painter.drawRect(row_box(current_).adjusted(0, 0, -1, -1));
    }
    const QRect heading(0, 0, row_box(0).width(), heading_height_);
    painter.fillRect(heading, colours().margin);
    painter.setFont(QFont());
    paint_heading(painter, heading);
}

void RowView::resizeEvent(QResizeEvent* /*event*/) { fit_scroll_bars(); }

void RowView::mousePressEvent(QMouseEvent* event) {
    const int row = row_at(event->pos().y());
    if (row < 0) return;
    set_current_row(row);
    choose(row, event->button() == Qt::LeftButton ? event->pos().x() + horizontalScrollBar()->value() : -1);
}

void RowView::keyPressEvent(QKeyEvent* event) {
    const QMap<int, int> moves{{Qt::Key_Up, -1},
                               {Qt::Key_Down, 1},
                               {Qt::Key_PageUp, -rows_in_sight()},
                               {Qt::Key_PageDown, rows_in_sight()},
                               {Qt::Key_Home, -rows_},
                               {Qt::Key_End, rows_}};
    if (!moves.contains(event->key()) || rows_ == 0) return QAbstractScrollArea::keyPressEvent(event);
    set_current_row(std::clamp(current_ + moves[event->key()], 0, rows_ - 1));
    choose(current_, -1);
}

bool RowView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int row = row_at(help->y());
    QToolTip::showText(help->globalPos(),
                       row < 0 ? "" : as_markup(tip_at(row, help->x() + horizontalScrollBar()->value())), this);
    return true;
}

}  // namespace qpulab::gui
