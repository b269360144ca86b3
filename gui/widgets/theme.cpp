#include "gui/widgets/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QFontMetricsF>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>
#include <QtMath>
#include <array>

namespace qpulab::gui {
namespace {

const Colours& colours_of(Theme theme) {
    static const Colours light{.paper = 0xffffff,
                               .margin = 0xf3f4f6,
                               .rule = 0xd5d8dd,
                               .ink = 0x1c1f24,
                               .faint = 0x70767f,
                               .accent = 0x0068b0,
                               .error = 0xc23b00,
                               .warning = 0x8a6100,
                               .present = 0xffec99,
                               .linked = 0xd9eafb,
                               .changed = 0xffe4c4,
                               .added = 0xd9eafb,
                               .removed = 0xffe2c7,
                               .keyword = 0x0a4fa8,
                               .number = 0x8f2a74,
                               .comment = 0x5f7166};
    static const Colours dark{.paper = 0x1c1e22,
                              .margin = 0x272a30,
                              .rule = 0x41454d,
                              .ink = 0xe2e4e8,
                              .faint = 0x8f959f,
                              .accent = 0x62b6ee,
                              .error = 0xff8a50,
                              .warning = 0xe8c04a,
                              .present = 0x574a12,
                              .linked = 0x213c59,
                              .changed = 0x6e3f12,
                              .added = 0x213c59,
                              .removed = 0x553317,
                              .keyword = 0x7dbcf5,
                              .number = 0xe39ad0,
                              .comment = 0x8aa093};
    return theme == Theme::dark ? dark : light;
}

/// Fusion outlines a tick box in a shade darker than the window, which cannot be seen in the dark.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_IndicatorCheckBox) return;
        painter->save();
        painter->setPen(colours().faint);
        painter->drawRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5));
        painter->restore();
    }
};

}  // namespace

void apply_theme(Theme theme) {
    const Colours& chosen = colours_of(theme);
    QPalette palette(theme == Theme::dark ? chosen.margin.lighter(125) : chosen.margin, chosen.margin);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, chosen.ink);
        palette.setColor(QPalette::Disabled, role, chosen.faint);
    }
    palette.setColor(QPalette::Base, chosen.paper);
    palette.setColor(QPalette::ToolTipBase, chosen.paper);
    palette.setColor(QPalette::AlternateBase, chosen.margin);
    palette.setColor(QPalette::PlaceholderText, chosen.faint);
    palette.setColor(QPalette::Link, chosen.accent);
    palette.setColor(QPalette::Highlight, chosen.accent);
    palette.setColor(QPalette::HighlightedText, chosen.paper);
    if (dynamic_cast<Style*>(QApplication::style()) == nullptr) QApplication::setStyle(new Style);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

Theme current_theme() { return QApplication::palette().base().color().lightness() < 128 ? Theme::dark : Theme::light; }

const Colours& colours() { return colours_of(current_theme()); }

QColor colour_of(std::optional<emulator::Stall> stall) {
    const bool is_dark = current_theme() == Theme::dark;
    if (!stall) return is_dark ? 0x6c737e : 0xb4bac3;
    const std::array<QRgb, emulator::stall_count> hues{0xddcc77, 0x999933, 0x88ccee, 0x88ccee,
                                                       0x117733, 0x44aa99, 0x44aa99, is_dark ? 0x6a5acdU : 0x332288U,
                                                       0xcc6677, 0x882255, 0xaa4499};
    return hues.at(static_cast<std::size_t>(*stall));
}

QColor series_colour(std::size_t series) {
    const std::array<QRgb, 4> hues{0x009e73, current_theme() == Theme::dark ? 0x56b4e9U : 0x0072b2U, 0xe69f00,
                                   0xcc79a7};
    return hues.at(series);
}

QFont code_font() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

int code_width(int characters) { return qCeil(QFontMetricsF(code_font()).horizontalAdvance('0') * characters); }

int row_height() { return QFontMetrics(code_font()).height() + 3; }

}  // namespace qpulab::gui
