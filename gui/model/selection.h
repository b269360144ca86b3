#pragma once

#include <QObject>
#include <optional>
#include <set>

#include "gui/model/project.h"
#include "runtime/debug/stops.h"

namespace qpulab::gui {

/// The lines and the instructions that are marked in every view, so that each shows what goes with the other.
class Selection : public QObject {
    Q_OBJECT

public:
    explicit Selection(Project& project);

    /// A line with its instructions, or an instruction with its line. `origin` is the view that needs no scrolling.
    void select(const debug::CodePlace& place, const QObject* origin = nullptr);
    void mark(std::set<debug::FileLine> lines, std::set<std::uint32_t> instructions, const QObject* origin);
    /// The instruction that took most clocks, or else the next in that order after the one that this last chose.
    void select_next_hottest();
    void clear() { mark({}, {}, nullptr); }

    [[nodiscard]] const std::set<debug::FileLine>& lines() const { return lines_; }
    [[nodiscard]] const std::set<std::uint32_t>& instructions() const { return instructions_; }
    /// Where the user last pointed.
    [[nodiscard]] const std::optional<debug::CodePlace>& cursor() const { return cursor_; }

signals:
    void changed(const QObject* origin);

private:
    Project& project_;
    std::set<debug::FileLine> lines_;
    std::set<std::uint32_t> instructions_;
    std::optional<debug::CodePlace> cursor_;
    std::size_t heat_rank_ = 0;
};

}  // namespace qpulab::gui
