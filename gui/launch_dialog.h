#pragma once

#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <filesystem>

#include "runtime/launch/draft.h"

namespace qpulab::gui {

/// A form for the sizes and arguments of a program that has no launch file. To accept it saves one.
class LaunchDialog : public QDialog {
public:
    /// What compiling a program with some build options gave: its kernels, or why there are none.
    struct Reading {
        std::string options;
        std::vector<isa::Kernel> kernels;
        QString fault;
    };

    [[nodiscard]] static Reading read(const std::filesystem::path& source, const std::string& options);

    LaunchDialog(QWidget* parent, std::filesystem::path source, Reading reading);

    [[nodiscard]] std::filesystem::path launch_path() const;
    void accept() override;

private:
    void take(Reading reading);
    /// Returns whether the form is another now.
    bool apply_options();
    void fill_form();
    void add_field(const QString& label, std::string& text, const QString& hint = {});
    void add_buffer(runtime::Draft::Argument& argument, const QString& label);
    void update_preview();
    /// Throws InputError.
    void check() const;

    std::filesystem::path source_;
    Reading reading_;
    runtime::Draft draft_;
    QComboBox* kernel_;
    QFormLayout* form_ = new QFormLayout;
    QLineEdit* name_ = new QLineEdit;
    QLineEdit* options_ = new QLineEdit;
    QPlainTextEdit* preview_ = new QPlainTextEdit;
    QLabel* fault_;
};

}  // namespace qpulab::gui
