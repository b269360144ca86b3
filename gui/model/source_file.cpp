#include "gui/model/source_file.h"

#include "gui/model/text.h"
#include "support/byte_order_mark.h"
#include "support/error.h"
#include "support/files.h"

namespace qpulab::gui {
namespace {

QString decoded(std::string_view bytes) { return qt(without_byte_order_mark(bytes)); }

}  // namespace

QString SourceFile::load() {
    bytes_ = read_file(path_, max_text_bytes);
    return decoded(bytes_).replace("\r\n", "\n");
}

void SourceFile::save(QString text) {
    if (bytes_.find("\r\n") != std::string::npos) text.replace("\n", "\r\n");
    std::string bytes = std::string(bytes_.starts_with(byte_order_mark) ? byte_order_mark : "") + text.toStdString();
    write_file(path_, bytes);
    bytes_ = std::move(bytes);
}

bool SourceFile::is_utf8() const { return bytes_.ends_with(decoded(bytes_).toStdString()); }

bool SourceFile::was_changed() const {
    try {
        return read_file(path_, max_text_bytes) != bytes_;
    } catch (const InputError&) {
        return false;  // there is nothing there to lose
    }
}

}  // namespace qpulab::gui
