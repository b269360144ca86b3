#pragma once

#include <QMainWindow>
#include <QSettings>

#include "gui/model/models.h"
#include "gui/workspaces.h"

namespace qpulab::gui {

class LivesPanel;
class ProblemsPanel;
class SourcePanel;

class MainWindow : public QMainWindow {
public:
    /// Every launch starts with the options of `defaults`. Without settings, nothing is remembered.
    explicit MainWindow(debug::Request defaults = {}, QSettings* settings = nullptr);
    ~MainWindow() override;

    /// A launch file or a capture; or a program, for which it finds a launch file or asks for one.
    void open(const QString& path);
    void open(const debug::Request& request);

    [[nodiscard]] Models& models() { return models_; }
    [[nodiscard]] Workspaces& workspaces() { return workspaces_; }

protected:
    void changeEvent(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void add_panels();
    void add_file_menu(QToolBar& bar);
    void add_view_menu(QToolBar& bar);
    void follow_problems();
    void show_welcome();
    void browse();
    void ask_for_launch(const std::filesystem::path& source, bool is_being_mended);
    void open_launch(const std::filesystem::path& path, std::optional<std::string> text = {});
    [[nodiscard]] QStringList recent_files() const;

    debug::Request defaults_;
    QSettings* settings_;
    Models models_;
    Workspaces workspaces_;
    SourcePanel* source_ = nullptr;
    ProblemsPanel* problems_ = nullptr;
    LivesPanel* lives_ = nullptr;
    debug::Worker reader_;  ///< Compiles and tries a bare program.
};

}  // namespace qpulab::gui
