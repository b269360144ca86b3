#pragma once

#include <QDockWidget>
#include <QMainWindow>
#include <QSettings>
#include <map>

namespace qpulab::gui {

enum class Dock : std::uint8_t {
    source,
    assembly,
    qpus,
    stops,
    variables,
    registers,
    problems,
    waits,
    output,
    buffers,
    vpm,
    units,
    timeline,
    lives,
    values,
    passes,
    diff,
    worth,
    baseline,
};

/// The window's docks, and an arrangement of them for each task. Each is remembered as the user leaves it.
class Workspaces {
public:
    enum class Task : std::uint8_t { step, memory, timeline, live_ranges, optimise };
    static constexpr std::array names{"Step", "Memory", "Timeline", "Live Ranges", "Optimise"};

    /// Without settings, nothing is remembered.
    Workspaces(QMainWindow& window, QSettings* settings);

    void add(Dock dock, const QString& title, QWidget* contents);
    [[nodiscard]] QDockWidget& operator[](Dock dock) const { return *docks_.at(dock); }
    [[nodiscard]] QList<QAction*> toggles() const;

    /// None hides every dock.
    void switch_to(std::optional<Task> task);
    [[nodiscard]] std::optional<Task> task() const { return task_; }
    void reset();
    void remember();
    /// Brings a dock to the front, in the first workspace that has it if the present one does not.
    void present(Dock dock);

    std::function<void()> on_switched = [] {};

private:
    /// Docks that share a place, as tabs.
    using Stack = std::vector<Dock>;
    struct Area {
        Stack stack;
        int size = 0;
    };
    /// A row or a column of the window, divided the other way.
    struct Band {
        int size = 0;
        std::vector<Area> areas;
    };
    struct Layout {
        Qt::Orientation bands_follow;
        std::vector<Band> bands;
    };

    [[nodiscard]] static Layout layout_for(Task task);
    void clear();
    void arrange(const Layout& layout);

    QMainWindow& window_;
    QSettings* settings_;
    std::map<Dock, QDockWidget*> docks_;
    std::map<Task, QByteArray> states_;
    std::optional<Task> task_;
};

}  // namespace qpulab::gui
