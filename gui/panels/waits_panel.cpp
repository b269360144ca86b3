#include "gui/panels/waits_panel.h"

#include <QSplitter>
#include <numbers>

#include "gui/model/text.h"
#include "gui/widgets/canvas.h"
#include "gui/widgets/painting.h"
#include "gui/widgets/theme.h"
#include "runtime/debug/waits.h"

namespace qpulab::gui {

/// The QPUs that have a part stand in a ring, with an arrow from each to those that it waits for.
class WaitsPanel::Graph : public Canvas {
public:
    std::vector<debug::Wait> waits;

private:
    static constexpr double node_radius = 14;

    [[nodiscard]] std::map<unsigned, QPointF> lay_out() const {
        std::map<unsigned, QPointF> nodes;
        for (const debug::Wait& wait : waits) {
            nodes[wait.qpu];
            for (const unsigned other : wait.awaited) nodes[other];
        }
        const QRectF ring = QRectF(rect()).adjusted(70, 26, -70, -46 - row_height());
        double angle = std::numbers::pi;
        for (auto& [qpu, centre] : nodes) {
            centre = ring.center() + QPointF(std::cos(angle) * ring.width() / 2, std::sin(angle) * ring.height() / 2);
            angle += 2 * std::numbers::pi / static_cast<double>(nodes.size());
        }
        return nodes;
    }

    static void draw_edge(QPainter& painter, QPointF from, QPointF to, const QColor& colour) {
        const QLineF line(from, to);
        painter.save();
        painter.setPen(QPen(colour, 1.6));
        painter.translate(to);
        painter.rotate(-line.angle());
        // To one side, so that the arrow back does not lie on it.
        const QPointF tip(-node_radius - 1, 5);
        painter.drawLine(QPointF(node_radius - line.length(), 5), tip);
        painter.setBrush(colour);
        painter.drawPolygon(QPolygonF({tip, tip + QPointF(-8, -3), tip + QPointF(-8, 3)}));
        painter.restore();
    }

    void paint(QPainter& painter) override {
        if (waits.empty()) return;
        painter.setRenderHint(QPainter::Antialiasing);
        const std::map<unsigned, QPointF> nodes = lay_out();
        for (const debug::Wait& wait : waits) {
            for (const unsigned other : wait.awaited) {
                if (other != wait.qpu) draw_edge(painter, nodes.at(wait.qpu), nodes.at(other), colours().accent);
            }
        }
        for (const auto& [qpu, centre] : nodes) {
            const auto wait = std::ranges::find(waits, qpu, &debug::Wait::qpu);
            const QRectF disc(centre - QPointF(node_radius, node_radius), QSizeF(2 * node_radius, 2 * node_radius));
            painter.setPen(colours().ink);
            painter.setBrush(wait == waits.end() ? colours().paper : colours().changed);
            painter.drawEllipse(disc);
            draw_text(painter, disc, colours().ink, QString::number(qpu), Qt::AlignHCenter);
            if (wait == waits.end()) continue;
            draw_text(painter, QRectF(centre.x() - 60, disc.bottom(), 120, row_height()), colours().ink,
                      qt(wait->resource), Qt::AlignHCenter);
        }
        draw_text(painter, QRect(0, height() - row_height() - 2, width(), row_height()), colours().faint,
                  "A filled QPU waits. Its arrows lead to those that could free it.", Qt::AlignHCenter);
    }
};

WaitsPanel::WaitsPanel(Models& models) : debugger_(models.debugger), graph_(new Graph) {
    auto* splitter = new QSplitter;
    splitter->addWidget(table_);
    splitter->addWidget(graph_);
    splitter->setSizes({1100, 480});
    add(splitter);
    table_->set_widths({24});
    table_->set_placeholder("No QPU is waiting for another.");
    table_->on_chosen = [this](int row) { debugger_.set_focus(graph_->waits.at(row).qpu); };
    refresh_on(debugger_, &Debugger::moved);
}

void WaitsPanel::refresh() {
    const auto& present = debugger_.present();
    graph_->waits = present ? debug::find_waits(*present->build, present->machine()) : std::vector<debug::Wait>{};
    graph_->update();
    std::vector<std::vector<Cell>> rows;
    for (const debug::Wait& wait : graph_->waits) {
        const auto line = present->build->line_at(wait.pc);
        rows.push_back({{line ? qt(debug::describe(*line)) : hex(wait.pc - present->build->code_address, 4)},
                        {qt(wait.explanation)}});
    }
    table_->show_rows({"Place", "Wait"}, std::move(rows));
}

}  // namespace qpulab::gui
