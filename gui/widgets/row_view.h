#pragma once

#include <QAbstractScrollArea>

namespace qpulab::gui {

/// Rows of one height under a heading. Only those in sight are drawn, so their number does not matter.
/// Subclasses work in the coordinates of the whole width, however far it is scrolled.
class RowView : public QAbstractScrollArea {
public:
    RowView();

    [[nodiscard]] int row_count() const { return rows_; }
    /// The row that the keys move from, or -1.
    [[nodiscard]] int current_row() const { return current_; }
    void set_current_row(int row);
    /// Scrolls only if the row is out of sight.
    void reveal(int row);
    [[nodiscard]] bool is_in_sight(int row) const;
    /// In the viewport.
    [[nodiscard]] QRect row_box(int row) const;
    void set_placeholder(const QString& text);

protected:
    void set_shape(int rows, int width, int heading_height);
    [[nodiscard]] int row_at(int y) const;

    virtual void paint_heading(QPainter& /*painter*/, const QRect& /*box*/) {}
    virtual void paint_row(QPainter& painter, int row, const QRect& box) = 0;
    /// After the rows from `first` to `last`, for what spans them.
    virtual void paint_across(QPainter& /*painter*/, int /*first*/, int /*last*/) {}
    /// The user has clicked at `x`, or come by a key, in which case that is -1.
    virtual void choose(int /*row*/, int /*x*/) {}
    [[nodiscard]] virtual QString tip_at(int /*row*/, int /*x*/) const { return {}; }

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    [[nodiscard]] int rows_in_sight() const;
    void fit_scroll_bars();

    int rows_ = 0;
    int width_ = 0;
    int heading_height_ = 0;
    int row_height_;
    int current_ = -1;
    QString placeholder_;
};

}  // namespace qpulab::gui
