#pragma once

#include <QWidget>
#include <functional>

namespace qpulab::gui {

/// What the window shows until something is opened: the examples, and the files that were open before.
class WelcomePage : public QWidget {
public:
    WelcomePage(const QStringList& recent_files, const std::function<void()>& browse,
                const std::function<void(const QString&)>& open);
};

}  // namespace qpulab::gui
