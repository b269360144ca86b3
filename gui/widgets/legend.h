#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "runtime/profile/profile.h"

namespace qpulab::gui {

/// Samples with their meanings, on as many lines as they need.
class Legend : public QWidget {
public:
    struct Entry {
        QString text;
        std::function<void(QPainter&, const QRectF&)> draw;  ///< None for a caption.
    };

    Legend();
    void set_entries(std::vector<Entry> entries);

    [[nodiscard]] static Entry swatch(const QString& text, std::function<QColor()> colour);
    /// Issuing, and each stall that has a part in `cost`.
    [[nodiscard]] static std::vector<Entry> causes(const QString& caption, const profile::Cost& cost);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] std::vector<QRect> lay_out() const;
    void fit_height();

    std::vector<Entry> entries_;
};

}  // namespace qpulab::gui
