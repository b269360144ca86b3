#include "tests/gui/window_test.h"

#include <QApplication>
#include <QTest>

#include "gui/widgets/theme.h"

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    qpulab::gui::apply_theme(qpulab::gui::Theme::light);
    qpulab::gui::WindowTest test;
    return QTest::qExec(&test, argc, argv);
}
