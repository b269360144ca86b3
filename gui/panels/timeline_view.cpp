#include "gui/panels/timeline_view.h"

#include <QApplication>
#include <QMouseEvent>
#include <cmath>

#include "gui/model/text.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"
#include "runtime/report/text.h"

namespace qpulab::gui {
namespace {

using debug::Activity;

constexpr double shortest_range = 16 * emulator::slot_clocks;
constexpr double gap_before_units = 6;

QString describe_span(const profile::Span& span, const debug::Build& build) {
    using Kind = profile::Span::Kind;
    QString what = span.kind == Kind::issuing ? "issuing" : "stalled: " + qt(runtime::describe(span.stall));
    if (span.kind > Kind::stalled) what = QString("busy for QPU %1").arg(span.qpu);
    if (span.bytes != 0) what += QString(", with %1 bytes").arg(span.bytes);
    QString text =
        QString("%1\n%2 clocks from cycle %3").arg(what, with_commas(span.end - span.begin), with_commas(span.begin));
    if (const auto line = build.line_at(span.pc)) text += '\n' + qt(debug::describe(*line));
    if (const auto at = build.instruction_at(span.pc))
        text += '\n' + address_of(*at) + "  " + qt(build.code.rows()[*at].text);
    return text;
}

}  // namespace

TimelineView::TimelineView(Models& models) : models_(models) {
    setObjectName("timeline");
    setMinimumHeight(260);
    setCursor(Qt::CrossCursor);
    connect(&models.project, &Project::built, this, [this] {
        cycles_ = 0;
        detail_asked_ = {};
    });
    connect(&models.debugger, &Debugger::moved, this, [this] {
        const auto& present = models_.debugger.present();
        const auto now = static_cast<double>(present ? present->playback.now() : 0);
        if (cycles_ != 0 && (now < from_ || now > to_)) set_range(now - (to_ - from_) / 2, to_ - from_);
        update();
    });
}

void TimelineView::redraw() {
    if (const auto& overview = models_.project.findings().overview; overview && cycles_ == 0) {
        cycles_ = static_cast<double>(overview->end());
        fit();
    }
    tracks_ = {};
    update();
}

const Activity* TimelineView::activity() const {
    const auto& detail = models_.project.findings().detail;
    const bool fits = detail && from_ >= static_cast<double>(detail->begin()) &&
                      to_ <= static_cast<double>(detail->end()) &&
                      detail_asked_ == std::pair(detail->begin(), detail->end());
    if (cycles_ == 0) return nullptr;
    return fits ? detail.get() : models_.project.findings().overview.get();
}

void TimelineView::set_range(double from, double length) {
    if (cycles_ == 0) return;
    length = std::min(std::max(length, shortest_range), cycles_);
    from_ = std::clamp(from, 0.0, cycles_ - length);
    to_ = from_ + length;
    // A summary serves until it is magnified four times. Then a stretch three times as wide as the view is recorded.
    const auto [begin, end] = detail_asked_;
    const double recorded = static_cast<double>(end - begin);
    const bool is_served = from_ >= static_cast<double>(begin) && to_ <= static_cast<double>(end) &&
                           (recorded <= Activity::most_in_detail || length * 4 > recorded);
    if (models_.project.findings().overview->is_summary() && length * 4 < cycles_ && !is_served) {
        detail_asked_ = {std::max(0.0, from_ - length), std::ceil(std::min(cycles_, to_ + length))};
        models_.project.want_detail(detail_asked_.first, detail_asked_.second);
    }
    tracks_ = {};
    update();
    on_range_changed();
}

void TimelineView::zoom_about(double time, double factor) {
    const double length = std::max((to_ - from_) / factor, shortest_range);
    set_range(time - (time - from_) / (to_ - from_) * length, length);
}

void TimelineView::zoom(double factor) {
    if (cycles_ != 0)
        zoom_about(std::clamp(static_cast<double>(models_.debugger.present()->playback.now()), from_, to_), factor);
}

void TimelineView::fit() { set_range(0, cycles_); }

QRect TimelineView::plot() const { return rect().adjusted(code_width(19), row_height() + 6, -24, -4); }

QRectF TimelineView::track_box(std::size_t track) const {
    const double height = (plot().height() - gap_before_units) / static_cast<double>(activity()->tracks().size());
    const double top =
        plot().top() + height * static_cast<double>(track) + (track >= emulator::qpu_count ? gap_before_units : 0);
    return {static_cast<double>(plot().left()), std::round(top), static_cast<double>(plot().width()),
            std::floor(height) - 2};
}

std::optional<std::size_t> TimelineView::track_at(QPoint point) const {
    for (std::size_t track = 0; activity() != nullptr && track < activity()->tracks().size(); ++track) {
        if (track_box(track).adjusted(0, -1, 0, 1).contains(point)) return track;
    }
    return std::nullopt;
}

double TimelineView::time_at(double x) const { return from_ + (x - plot().left()) / plot().width() * (to_ - from_); }
double TimelineView::x_of(double time) const { return plot().left() + (time - from_) / (to_ - from_) * plot().width(); }

QPoint TimelineView::point_of(std::size_t track, double time) const {
    return QPointF(x_of(time), track_box(track).center().y()).toPoint();
}

/// Where a pixel covers more than one thing, its height is shared out among them.
void TimelineView::paint_tracks(const Activity& shown) {
    const double ratio = devicePixelRatioF();
    tracks_ = QPixmap(size() * ratio);
    tracks_.setDevicePixelRatio(ratio);
    tracks_.fill(Qt::transparent);
    QPainter painter(&tracks_);
    std::array<QColor, emulator::stall_count + 1> hues{colour_of(std::nullopt)};
    for (std::size_t stall = 0; stall < emulator::stall_count; ++stall)
        hues.at(stall + 1) = colour_of(static_cast<emulator::Stall>(stall));

    for (std::size_t track = 0; track < shown.tracks().size(); ++track) {
        const QRectF box = track_box(track);
        painter.fillRect(box, colours().margin);
        double x = box.left();
        for (const debug::Shares& shares :
             shown.columns(track, from_, to_, static_cast<std::size_t>(box.width() * ratio))) {
            double y = box.bottom();
            for (std::size_t part = 0; part < hues.size(); ++part) {
                const double height = box.height() * (part == 0 ? shares.issuing : shares.stalls.at(part - 1));
                if (height > 0) painter.fillRect(QRectF(x, y - height, 1 / ratio, height), hues.at(part));
                y -= height;
            }
            x += 1 / ratio;
        }
    }
}

void TimelineView::paint_axis(QPainter& painter) const {
    const QRect box = plot();
    draw_text(painter, QRect(6, 0, box.left(), row_height()), colours().faint, "Cycle");
    for (const double time : round_ticks(from_, to_, box.width() / 110.0)) {
        const double x = std::round(x_of(time));
        const QString label = with_commas(static_cast<std::uint64_t>(time));
        const double half = fontMetrics().horizontalAdvance(label) / 2.0 + 2;
        draw_text(painter, QRectF(std::min(x, width() - half) - half, 0, 2 * half, row_height()), colours().faint,
                  label, Qt::AlignHCenter);
        painter.drawLine(QLineF(x, row_height(), x, box.top() - 1));
    }
}

void TimelineView::paint(QPainter& painter) {
    const Activity* shown = activity();
    if (shown == nullptr)
        return draw_placeholder(painter, rect(),
                                models_.project.build() ? "Recording the whole launch…" : "Nothing is loaded.");
    if (tracks_.size() != size() * devicePixelRatioF()) paint_tracks(*shown);
    painter.drawPixmap(0, 0, tracks_);
    paint_axis(painter);
    for (std::size_t track = 0; track < shown->tracks().size(); ++track) {
        const QRectF label(2, track_box(track).top() - 1, plot().left() - 4, track_box(track).height() + 2);
        if (track == models_.debugger.focus()) painter.fillRect(label, colours().present);
        draw_text(painter, label.adjusted(4, -4, 0, 4), colours().ink, qt(shown->tracks()[track].name));
    }
    const auto now = static_cast<double>(models_.debugger.present()->playback.now());
    if (now < from_ || now > to_) return;
    const QPointF top(std::round(x_of(now)), plot().top());
    painter.setPen(QPen(colours().ink, 2));
    painter.setBrush(colours().ink);
    painter.drawLine(top, QPointF(top.x(), plot().bottom()));
    painter.drawPolygon(QPolygonF({top, top + QPointF(-4, -5), top + QPointF(4, -5)}));
}

QString TimelineView::tip_at(QPoint point) const {
    const auto track = track_at(point);
    if (!track) return {};
    const auto time = static_cast<debug::Cycle>(time_at(point.x()));
    const QString heading = QString("%1, at cycle %2\n").arg(qt(activity()->tracks()[*track].name), with_commas(time));
    if (activity()->is_summary()) return heading + "Zoom in to see single events.";
    const profile::Span* span = activity()->span_at(*track, time);
    return heading + (span == nullptr ? "idle" : describe_span(*span, *models_.project.build()));
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (cycles_ == 0) return;
    const QPoint turn = event->angleDelta();
    if (std::abs(turn.x()) > std::abs(turn.y()))
        return set_range(from_ - turn.x() / 1200.0 * (to_ - from_), to_ - from_);
    zoom_about(std::clamp(time_at(event->position().x()), from_, to_), std::pow(2, turn.y() / 240.0));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    pressed_at_ = event->pos();
    from_when_pressed_ = from_;
    is_dragging_ = false;
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const int moved = event->pos().x() - pressed_at_.x();
    is_dragging_ |= std::abs(moved) >= QApplication::startDragDistance();
    if (is_dragging_) set_range(from_when_pressed_ - (to_ - from_) * moved / plot().width(), to_ - from_);
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    if (is_dragging_ || activity() == nullptr || event->button() != Qt::LeftButton || event->pos().x() < plot().left())
        return;
    const auto time = static_cast<debug::Cycle>(std::clamp(time_at(event->pos().x()), from_, to_));
    std::optional<unsigned> qpu;
    if (const auto track = track_at(event->pos())) {
        const profile::Span* span = activity()->span_at(*track, time);
        if (*track < emulator::qpu_count || span != nullptr) qpu = span != nullptr ? span->qpu : *track;
    }
    models_.debugger.seek(time, qpu);
}

}  // namespace qpulab::gui
