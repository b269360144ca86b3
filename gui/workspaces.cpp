#include "gui/workspaces.h"

#include <QAction>
#include <QLayout>

#include "gui/widgets/panel.h"

namespace qpulab::gui {
namespace {

/// A stored arrangement of another version is ignored.
constexpr int layout_version = 1;

QString key_of(Workspaces::Task task) {
    return QString("workspaces/%1").arg(Workspaces::names.at(static_cast<std::size_t>(task)));
}

}  // namespace

/// Sizes are for a window of 1600 x 900, and are taken as proportions.
Workspaces::Layout Workspaces::layout_for(Task task) {
    using enum Dock;
    switch (task) {
        case Task::step:
            return {Qt::Vertical,
                    {{470, {{{source}, 610}, {{assembly}, 600}, {{qpus, stops}, 380}}},
                     {340, {{{variables, registers, waits, problems, output}}}}}};
        case Task::memory:
            return {Qt::Horizontal,
                    {{430, {{{source, assembly}, 480}, {{qpus, stops}, 330}}},
                     {1170, {{{buffers, vpm}, 500}, {{units, problems}, 310}}}}};
        case Task::timeline:
            return {
                Qt::Vertical,
                {{330, {{{source}, 610}, {{assembly}, 600}, {{qpus, stops}, 380}}}, {480, {{{timeline, problems}}}}}};
        case Task::live_ranges:
            return {Qt::Horizontal, {{440, {{{source}, 470}, {{values, problems}, 340}}}, {1160, {{{lives}}}}}};
        case Task::optimise:
            break;
    }
    return {Qt::Horizontal, {{390, {{{passes}}}}, {1210, {{{diff, worth, baseline, source, problems}}}}}};
}

Workspaces::Workspaces(QMainWindow& window, QSettings* settings) : window_(window), settings_(settings) {
    window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::South);
    for (std::size_t index = 0; settings != nullptr && index < names.size(); ++index) {
        const auto task = static_cast<Task>(index);
        states_[task] = settings->value(key_of(task)).toByteArray();
    }
}

void Workspaces::add(Dock dock, const QString& title, QWidget* contents) {
    auto* widget = docks_[dock] = new QDockWidget(title, &window_);
    widget->setObjectName(title);
    widget->setWidget(contents);
    widget->hide();
    if (auto* panel = dynamic_cast<Panel*>(contents))
        QObject::connect(widget, &QDockWidget::visibilityChanged, panel, &Panel::set_shown);
}

QList<QAction*> Workspaces::toggles() const {
    QList<QAction*> actions;
    for (const auto& [dock, widget] : docks_) actions << widget->toggleViewAction();
    return actions;
}

void Workspaces::clear() {
    for (const auto& [dock, widget] : docks_) {
        widget->setFloating(false);
        window_.removeDockWidget(widget);
    }
}

void Workspaces::arrange(const Layout& layout) {
    const Qt::Orientation across = layout.bands_follow == Qt::Vertical ? Qt::Horizontal : Qt::Vertical;
    const auto head = [&](const Area& area) { return docks_.at(area.stack.front()); };
    QList<QDockWidget*> heads;
    QList<int> sizes;
    for (const Band& band : layout.bands) {
        window_.addDockWidget(Qt::LeftDockWidgetArea, head(band.areas.front()), layout.bands_follow);
        heads << head(band.areas.front());
        sizes << band.size;
    }
    for (const Band& band : layout.bands) {
        for (const Area& area : band.areas) head(area)->show();
        for (std::size_t index = 1; index < band.areas.size(); ++index)
            window_.splitDockWidget(head(band.areas[index - 1]), head(band.areas[index]), across);
        for (const Area& area : band.areas) {
            for (const Dock dock : area.stack) {
                if (dock != area.stack.front()) window_.tabifyDockWidget(head(area), docks_.at(dock));
                docks_.at(dock)->show();
            }
            head(area)->raise();
        }
    }
    // The others wait out of sight, to appear where there is most room.
    for (const auto& [dock, widget] : docks_) {
        if (widget->isHidden()) window_.tabifyDockWidget(heads.back(), widget);
    }
    heads.back()->raise();
    window_.layout()->activate();
    window_.resizeDocks(heads, sizes, layout.bands_follow);
    for (const Band& band : layout.bands) {
        heads.clear();
        sizes.clear();
        for (const Area& area : band.areas) {
            heads << head(area);
            sizes << area.size;
        }
        if (heads.size() > 1) window_.resizeDocks(heads, sizes, across);
    }
}

void Workspaces::remember() {
    if (!task_) return;
    states_[*task_] = window_.saveState(layout_version);
    if (settings_ != nullptr) settings_->setValue(key_of(*task_), states_[*task_]);
}

void Workspaces::switch_to(std::optional<Task> task) {
    if (task == task_) return;
    remember();
    task_ = task;
    clear();
    if (task) {
        for (const auto& [dock, widget] : docks_) window_.addDockWidget(Qt::LeftDockWidgetArea, widget);
        if (!window_.restoreState(states_[*task], layout_version)) reset();
    }
    on_switched();
}

void Workspaces::reset() {
    if (!task_) return;
    clear();
    arrange(layout_for(*task_));
}

void Workspaces::present(Dock dock) {
    const auto has_dock = [dock](Task task) {
        return std::ranges::any_of(layout_for(task).bands, [&](const Band& band) {
            return std::ranges::any_of(band.areas,
                                       [&](const Area& area) { return std::ranges::count(area.stack, dock) != 0; });
        });
    };
    if (!task_) return;
    for (std::size_t index = 0; docks_.at(dock)->isHidden() && !has_dock(*task_); ++index) {
        if (has_dock(static_cast<Task>(index))) switch_to(static_cast<Task>(index));
    }
    docks_.at(dock)->show();
    docks_.at(dock)->raise();
}

}  // namespace qpulab::gui
