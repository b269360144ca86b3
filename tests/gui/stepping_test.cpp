#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "gui/panels/source_editor.h"
#include "tests/gui/driver.h"

namespace qpulab::gui {

void WindowTest::breaks_in_mandelbrot_and_reads_a_variable() {
    Driver user(bench("mandelbrot"));
    user.click_gutter("mandelbrot.cl", 14);
    on_dialog([](QDialog& dialog) {
        auto* condition = dialog.findChild<QLineEdit*>();
        QTest::keyClicks(condition, "item == (21, 17) && m");
        QVERIFY(!dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->isEnabled());
        QTest::keyClicks(condition, "\bn == 1");
        click_button(dialog, QDialogButtonBox::Ok);
    });
    user.press(Qt::SHIFT | Qt::Key_F9);
    user.press(Qt::Key_F5);

    QCOMPARE(user.current_line(), 14);
    const int item = user.column_named("variables", "(21, 17)");
    QCOMPARE(user.cell("variables", user.row_named("variables", "cx"), item).toDouble(), -2.21875 + 21 * 0.0625);
    QCOMPARE(user.cell("variables", user.row_named("variables", "cy"), item).toDouble(), -1.21875 + 17 * 0.0625);
    QCOMPARE(user.cell("variables", user.row_named("variables", "n"), item), "1");
    user.press(Qt::Key_F5);
    QVERIFY(user.label("stop").startsWith("Finished"));
}

void WindowTest::steps_back_over_a_store() {
    Driver user(bench("saxpy"));
    user.press(Qt::CTRL | Qt::Key_2);
    user.choose("Buffer", "y");
    const QString before = user.cell("buffer", 0, 3);
    user.press(Qt::Key_F5);
    const QString after = user.cell("buffer", 0, 3);
    QVERIFY(!before.isEmpty() && after != before);

    user.click_cell("buffer", 0, 3);
    user.click(user.find<QPushButton>("Who Last Wrote This?"));
    QCOMPARE(user.label("stop"), "QPU 0 writes y[3] here");
    for (int steps = 0; steps < 200 && user.cell("buffer", 0, 3) == before; ++steps) user.press(Qt::Key_F11);
    QCOMPARE(user.cell("buffer", 0, 3), after);
    user.press(Qt::SHIFT | Qt::Key_F11);
    QCOMPARE(user.cell("buffer", 0, 3), before);
    QVERIFY(user.find<QTableView>("buffer").model()->index(0, 3).data(Qt::FontRole).value<QFont>().bold());
}

void WindowTest::finds_the_cause_of_a_deadlock() {
    Driver user(QPULAB_SOURCE_DIR "/examples/faults/deadlock.toml");
    user.press(Qt::Key_F5);
    QVERIFY(user.label("stop").startsWith("deadlock"));
    QCOMPARE(user.cell("waits", 0, 1),
             "QPU 0 waits to acquire semaphore 1, which is at 0; QPU 1 could release it, at deadlock.qasm:27");
    QCOMPARE(user.cell("waits", 1, 1), "QPU 1 waits for the mutex, which QPU 0 holds");
    user.click_cell("waits", 1, 1);
    QCOMPARE(user.current_line(), 23);
    user.click_cell("waits", 0, 1);
    QCOMPARE(user.current_line(), 13);
    user.press(Qt::SHIFT | Qt::Key_F10);
    QCOMPARE(user.current_line(), 12);  // where it took the mutex
}

void WindowTest::stops_at_a_store_out_of_bounds() {
    Driver user(QPULAB_SOURCE_DIR "/examples/faults/overrun.toml");
    user.press(Qt::Key_F5);
    QCOMPARE(user.current_line(), 9);
    QCOMPARE(user.cell("problems", 0, 1), "out-of-bounds");
    const QString cycle = user.label("cycle");
    user.press(Qt::CTRL | Qt::SHIFT | Qt::Key_F5);
    QCOMPARE(user.label("cycle"), "Cycle 0");
    user.click_cell("problems", 0, 1);
    QCOMPARE(user.label("cycle"), cycle);
}

void WindowTest::pauses_an_endless_run_and_takes_a_new_breakpoint() {
    const testing::ScratchFolder folder;
    folder.write("k.qasm", ":loop\nadd r0, r0, 1\nbrr -, r:loop\nnop\nnop\nnop\n");
    Driver user;
    user.window.open(qt(folder.write("k.toml", "source = 'k.qasm'\nqpus = 12")));
    Debugger& debugger = user.window.models().debugger;
    QTRY_VERIFY(debugger.present());
    QTest::keyClick(&user.window, Qt::Key_F5);
    QTRY_VERIFY(debugger.progress() > 100'000);
    QTest::keyClick(&user.window, Qt::Key_F6);
    QTRY_COMPARE(user.label("stop"), "Paused");

    QTest::keyClick(&user.window, Qt::Key_F5);
    auto& editor = user.find<SourceEditor>("k.qasm");
    QTest::mouseClick(editor.gutter(), Qt::LeftButton, {}, editor.breakpoint_spot(3));
    QTRY_VERIFY(user.label("stop").contains("breakpoint at k.qasm:3"));

    QTRY_VERIFY(user.window.findChild<QWidget*>("Stop Measuring")->isVisible());
    user.click(user.find<QPushButton>("Stop Measuring"));
    QVERIFY(user.label("run").startsWith("Only the first"));
}

void WindowTest::steps_through_a_capture() {
    const std::string capture = QPULAB_SOURCE_DIR "/tests/formats/version-1/host.qcap";
    Driver user(qt(capture));
    QTest::keyClick(&user.find<QSpinBox>("Launch"), Qt::Key_Up);
    user.settle();
    QCOMPARE(user.window.models().project.build()->request.captured_launch, 2);
    user.press(Qt::Key_F11);
    QVERIFY(user.row_named("registers", "flags") == 0);
    user.press(Qt::Key_F5);
    QCOMPARE(user.label("cycle"), "Cycle " + cycles_by_command({capture, "--launch", "2"}));
}

}  // namespace qpulab::gui
