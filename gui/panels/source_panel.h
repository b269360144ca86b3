#pragma once

#include <QLineEdit>
#include <QStackedWidget>
#include <QTabWidget>

#include "gui/panels/source_editor.h"
#include "gui/widgets/legend.h"
#include "gui/widgets/panel.h"

namespace qpulab::gui {

/// A tab for the launch file and for each file of the source.
class SourcePanel : public Panel {
public:
    explicit SourcePanel(Models& models);

    /// Saves every edit, and takes up what other programs have changed. False if something could not be saved.
    bool save_all();
    /// Asks what is to become of unsaved edits, if there are any. False if the user would rather stay.
    bool may_close();

    /// Loads again the files that another program has changed, unless they have been edited here.
    void take_up_changes();
    /// False unless it is a file that sources include, and there is a launch for it to belong to.
    bool open_header(const QString& path);

    void go_to(const SourcePosition& position);
    void start_finding();

private:
    void refresh() override;
    void open_files_of_request();
    void follow_build();
    void reveal(const debug::FileLine& line);
    void find_next(bool is_typing);
    bool save(SourceEditor& editor);

    /// Null if the file cannot be read.
    SourceEditor* editor_for(const std::string& path);
    [[nodiscard]] std::vector<SourceEditor*> editors() const;

    Models& models_;
    QTabWidget* tabs_ = new QTabWidget;
    QLabel* nothing_ = make_note("This launch has no source.");
    QLabel* stale_ = make_note("The code that runs is from before these edits. Ctrl+S builds them.");
    QLineEdit* finder_ = new QLineEdit;
    Legend* legend_ = new Legend;
};

}  // namespace qpulab::gui
