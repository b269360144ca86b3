#include <QLineEdit>
#include <QTextBlock>
#include <QTreeWidget>

#include "gui/panels/source_editor.h"
#include "support/files.h"
#include "tests/gui/driver.h"

namespace qpulab::gui {
namespace {

const std::string doubling =
    "kernel void k(global int *out)\n{\n    int id = get_global_id(0);\n    out[id] = 2 * id;\n}\n";

struct Edited {
    explicit Edited(const std::string& text = doubling)
        : source(folder.write("k.cl", text)),
          launch(folder.write("k.toml", "source = 'k.cl'\nglobal = [64]\nargs.out = { count = 64 }\n")),
          user(qt(launch)),
          editor(user.find<SourceEditor>("k.cl")) {}

    void type_after_line(int line, const QString& text) {
        QTextCursor cursor(editor.document()->findBlockByNumber(line - 1));
        cursor.movePosition(QTextCursor::EndOfBlock);
        editor.setTextCursor(cursor);
        QTest::keyClick(&editor, Qt::Key_Return);
        QTest::keyClicks(&editor, text);
    }

    testing::ScratchFolder folder;
    std::string source;
    std::string launch;
    Driver user;
    SourceEditor& editor;
};

}  // namespace

void WindowTest::shows_an_error_at_its_line_and_then_the_change_in_cycles() {
    Edited file;
    Driver& user = file.user;
    user.click_gutter("k.cl", 4);
    file.type_after_line(3, "out[id / 7] = oops;");
    user.press(Qt::CTRL | Qt::Key_S);
    QCOMPARE(user.cell("problems", 0, 2), "k.cl:4");
    QCOMPARE(file.editor.extraSelections().back().cursor.selectedText(), "oops");
    QVERIFY(user.label("run").startsWith("The build failed"));

    QTest::keyClicks(&file.editor, "\b\b\b\b\bid;");
    user.press(Qt::CTRL | Qt::Key_B);
    QVERIFY(user.label("run").contains(
        QRegularExpression(cycles_by_command({file.launch}) + R"( cycles, .*; \+.* since the last build)")));
    user.open_tab("Breakpoints");
    QCOMPARE(user.cell("stops", 0, 0), "k.cl:5");
}

void WindowTest::asks_before_losing_edits() {
    Edited file;
    file.type_after_line(5, "// kept");
    answer_dialog(QDialogButtonBox::Cancel);
    QVERIFY(!file.user.window.close());
    answer_dialog(QDialogButtonBox::Cancel);
    file.user.window.open(bench("saxpy"));
    QVERIFY(file.editor.toPlainText().contains("// kept"));

    file.folder.write("k.cl", doubling + "// from elsewhere\n");
    answer_dialog(QDialogButtonBox::Cancel);
    file.user.press(Qt::CTRL | Qt::Key_S);
    QCOMPARE(read_file(file.source), doubling + "// from elsewhere\n");

    file.folder.write("k.cl", doubling);
    answer_dialog(QDialogButtonBox::Save);
    QVERIFY(file.user.window.close());
    QCOMPARE(read_file(file.source), doubling + "// kept\n");
}

void WindowTest::follows_edits_by_another_program() {
    Edited file;
    Driver& user = file.user;
    user.click_gutter("k.cl", 4);
    file.folder.write("k.cl", "// one\n// two\n" + doubling);
    user.choose("Optimisation level", "-O1");
    QVERIFY(file.editor.toPlainText().startsWith("// one"));
    user.press(Qt::Key_F5);
    QCOMPARE(user.current_line(), 6);

    QVERIFY_THROWS_EXCEPTION(std::runtime_error, (void)user.label("stale"));
    file.type_after_line(1, "// three");
    user.settle();
    QVERIFY(user.label("stale").contains("Ctrl+S"));
}

void WindowTest::saves_a_file_as_it_was_written() {
    const std::string start = "\xef\xbb\xbf// caf\xc3\xa9\xc2\xa0!\r\n";
    Edited file(start + "kernel void k(global int *out) {}");
    file.type_after_line(1, "// new");
    file.user.press(Qt::CTRL | Qt::Key_S);
    QCOMPARE(read_file(file.source), start + "// new\r\nkernel void k(global int *out) {}");
    QVERIFY(Edited("// caf\xe9\n" + doubling).editor.isReadOnly());
}

void WindowTest::makes_a_launch_file_for_a_bare_kernel() {
    const testing::ScratchFolder folder;
    Driver user;
    on_dialog([](QDialog& dialog) {
        QVERIFY(dialog.findChild<QLineEdit*>("Global size") == nullptr);
        QTest::keyClicks(dialog.findChild<QLineEdit*>("Build options"), "-DT=int");
        click_button(dialog, QDialogButtonBox::Save);
        auto* size = dialog.findChild<QLineEdit*>("Global size");
        QTest::keyClicks(size, "x");
        click_button(dialog, QDialogButtonBox::Save);
        QVERIFY(dialog.isVisible());
        QTest::keyClicks(size, "\b0");
        click_button(dialog, QDialogButtonBox::Save);
    });
    user.window.open(qt(folder.write("bare.cl", "typedef T number;\n" + doubling)));
    QTRY_VERIFY_WITH_TIMEOUT(user.window.models().project.findings().survey, 60'000);
    QVERIFY(qt(read_file(folder.path("bare.toml"))).contains("global = [640]"));
    QVERIFY(user.label("run").contains(cycles_by_command({folder.path("bare.toml")})));
}

void WindowTest::starts_the_form_with_the_given_macros_and_a_guess_that_runs() {
    const testing::ScratchFolder folder;
    MainWindow window({.compilation = {.build_options = {"-DT=int"}}});
    answer_dialog(QDialogButtonBox::Save);
    // The first guess at n is far too large.
    window.open(qt(folder.write("k.cl", "kernel void k(global T *out, int n) { out[get_global_id(0) * n * n] = 1; }")));
    QTRY_VERIFY_WITH_TIMEOUT(window.models().project.findings().survey, 60'000);
    QVERIFY(window.models().project.findings().survey->report.diagnostics.empty());
    QVERIFY(qt(read_file(folder.path("k.toml"))).contains("options = \"-DT=int\""));
}

void WindowTest::opens_a_copy_of_an_example() {
    const testing::ScratchFolder folder;
    qputenv("XDG_DATA_HOME", folder.path().c_str());
    Driver user;
    auto& tree = user.find<QTreeWidget>("examples");
    user.click(*tree.viewport(), tree.visualItemRect(tree.findItems("saxpy", Qt::MatchRecursive).at(0)).center());
    QVERIFY(user.label("run").contains(cycles_by_command({bench("saxpy").toStdString()})));
    QCOMPARE(user.find<SourceEditor>("saxpy.cl").file().path(),
             debug::canonical_name(folder.path("qpulab/examples/bench/saxpy.cl")));
}

}  // namespace qpulab::gui
