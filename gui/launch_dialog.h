#pragma once

#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <filesystem>

#include "runtime/debug/drafter.h"

namespace qpulab::gui {

/// A form for the sizes and arguments of a program that has no launch file. To accept it saves one.
class LaunchDialog : public QDialog {
public:
    LaunchDialog(QWidget* parent, debug::Drafter drafter);

    [[nodiscard]] std::filesystem::path launch_path() const;
    void accept() override;

private:
    void list_kernels();
    /// Returns whether the form is another now.
    bool apply_options();
    void fill_form();
    void add_row(const QString& label, QLayout* fields);
    void add_field(const QString& label, std::string& text, const QString& hint = {});
    void add_buffer(runtime::Draft::Argument& argument, const QString& label);
    void update_preview();

    debug::Drafter drafter_;
    runtime::Draft draft_;
    QComboBox* kernel_;
    QFormLayout* form_ = new QFormLayout;
    QLineEdit* name_ = new QLineEdit;
    QLineEdit* options_ = new QLineEdit;
    QPlainTextEdit* preview_ = new QPlainTextEdit;
    QLabel* fault_;
};

}  // namespace qpulab::gui
