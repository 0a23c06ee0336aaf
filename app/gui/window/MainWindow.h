#pragma once

#include "gui/launch/RunPanel.h"
#include "gui/tables/TablePanel.h"
#include "gui/window/FileCommands.h"
#include "gui/window/OptionsBar.h"
#include "gui/window/StartPage.h"
#include "gui/window/Workspace.h"

#include <QMainWindow>

namespace fuelscope::gui {

/// What the widgets share. It is a base of the window so that it outlives them.
struct WindowState {
    Appearance appearance;
    Session session;
    Document document{session};
    Runner runner{session};
};

class MainWindow : public WindowState, public QMainWindow {
    Q_DECLARE_TR_FUNCTIONS(MainWindow)
public:
    MainWindow();
    ~MainWindow() override;

    FileCommands& files() { return m_files; }
    Workspace& workspace() const { return *m_workspace; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addDocks();
    QDockWidget* addDock(const QString& title, QWidget* content, Qt::DockWidgetArea area);
    void addFileMenu(QToolBar& tools);
    void addGoMenu(QToolBar& tools);
    void addViewMenu();
    void addRunMenu(QToolBar& tools);
    void addStatus();
    /// For a command that means nothing while no file is open.
    QAction* needsFile(QAction* action);
    void showWorkspace();
    void showTitle();
    void showLog();
    void launch();
    void cancelWork();

    FileCommands m_files{*this, session, document};
    Workspace* m_workspace;
    OptionsBar* m_options;
    RunPanel* m_runPanel;
    QPlainTextEdit* m_log;
    QList<QDockWidget*> m_docks;
    QByteArray m_firstLayout;
};

} // namespace fuelscope::gui
