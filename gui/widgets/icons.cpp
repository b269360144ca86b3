#include "gui/widgets/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>

#include "gui/widgets/theme.h"

namespace qpulab::gui {
namespace {

constexpr double glyph_size = 16;

void draw_triangle(QPainter& painter, QPointF a, QPointF b, QPointF c) { painter.drawPolygon(QPolygonF({a, b, c})); }

void draw_glyph(QPainter& painter, Glyph glyph) {
    switch (glyph) {
        case Glyph::run:
            return draw_triangle(painter, {4, 3}, {13, 8}, {4, 13});
        case Glyph::pause:
            painter.drawRect(QRectF(4, 3, 2, 10));
            return painter.drawRect(QRectF(10, 3, 2, 10));
        case Glyph::restart:
            painter.drawLine(QLineF(3, 3, 3, 13));
            return draw_triangle(painter, {13, 3}, {6, 8}, {13, 13});
        case Glyph::step_line:
            painter.drawArc(QRectF(2, 3, 11, 12), 10 * 16, 165 * 16);
            painter.drawEllipse(QPointF(7.5, 12), 1.2, 1.2);
            return draw_triangle(painter, {10.5, 7.5}, {15, 6.5}, {13.3, 10});
        case Glyph::step_instruction:
            painter.drawLine(QLineF(1.5, 8, 7, 8));
            painter.drawEllipse(QPointF(13.8, 8), 1, 1);
            return draw_triangle(painter, {6.5, 5}, {10, 8}, {6.5, 11});
        case Glyph::step_cycle:
            painter.drawPolyline(QPolygonF({{1, 12}, {3, 12}, {3, 4}, {7, 4}, {7, 12}, {9, 12}}));
            return draw_triangle(painter, {11.5, 5.5}, {14.5, 8}, {11.5, 10.5});
        case Glyph::run_to:
            painter.drawLines(
                {QLineF(12.5, 3, 12.5, 13), QLineF(10.5, 2.5, 14.5, 2.5), QLineF(10.5, 13.5, 14.5, 13.5)});
            return draw_triangle(painter, {2, 4.5}, {8.5, 8}, {2, 11.5});
        case Glyph::build:
            painter.drawLine(QLineF(3, 13.5, 10, 6));
            return painter.drawPolygon(QPolygonF({{7, 3.5}, {8.5, 2}, {14, 7}, {12.5, 8.5}}));
        case Glyph::chip:
            painter.setPen(Qt::NoPen);
            for (int qpu = 0; qpu < 12; ++qpu) painter.drawRect(QRectF(0.5 + qpu % 4 * 4, 2.5 + (qpu >> 2) * 4, 3, 3));
    }
}

class GlyphEngine : public QIconEngine {
public:
    GlyphEngine(Glyph glyph, bool is_mirrored) : glyph_(glyph), is_mirrored_(is_mirrored) {}

    void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State /*state*/) override {
        const bool is_accented = !is_mirrored_ && glyph_ != Glyph::restart && glyph_ != Glyph::build;
        const QColor colour = mode == QIcon::Disabled ? colours().rule : is_accented ? colours().accent : colours().ink;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->translate(is_mirrored_ ? box.x() + box.width() : box.x(), box.y());
        painter->scale((is_mirrored_ ? -1 : 1) * box.width() / glyph_size, box.height() / glyph_size);
        painter->setPen(QPen(colour, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter->setBrush(colour);
        draw_glyph(*painter, glyph_);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    [[nodiscard]] QIconEngine* clone() const override { return new GlyphEngine(glyph_, is_mirrored_); }

private:
    Glyph glyph_;
    bool is_mirrored_;
};

}  // namespace

QIcon icon_of(Glyph glyph, bool is_mirrored) { return QIcon(new GlyphEngine(glyph, is_mirrored)); }

}  // namespace qpulab::gui
