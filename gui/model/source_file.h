#pragma once

#include <QString>
#include <string>

namespace qpulab::gui {

/// A text file that is being edited. It is saved with the line ends and the byte-order mark that it came with.
class SourceFile {
public:
    explicit SourceFile(std::string path) : path_(std::move(path)) {}

    [[nodiscard]] const std::string& path() const { return path_; }

    /// The text, with plain line ends. Throws InputError.
    [[nodiscard]] QString load();
    /// Throws InputError.
    void save(QString text);

    /// Otherwise the text has lost some of the file's bytes, and must not be saved.
    [[nodiscard]] bool is_utf8() const;
    /// By another program, since it was loaded or saved.
    [[nodiscard]] bool was_changed() const;

private:
    std::string path_;
    std::string bytes_;
};

}  // namespace qpulab::gui
