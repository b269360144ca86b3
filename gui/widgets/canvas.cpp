#include "gui/widgets/canvas.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "gui/model/text.h"
#include "gui/widgets/theme.h"

namespace qpulab::gui {

bool Canvas::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), as_markup(tip_at(help->pos())), this);
    return true;
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), colours().paper);
    paint(painter);
}

}  // namespace qpulab::gui
