#pragma once

#include <QWidget>

namespace qpulab::gui {

/// A widget that draws itself on the theme's paper, and explains what is under the pointer.
class Canvas : public QWidget {
protected:
    virtual void paint(QPainter& painter) = 0;
    [[nodiscard]] virtual QString tip_at(QPoint /*point*/) const { return {}; }

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

}  // namespace qpulab::gui
