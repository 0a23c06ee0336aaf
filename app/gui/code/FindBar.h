#pragma once

#include <QRegularExpression>
#include <QToolBar>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace fuelscope::gui {

class FindBar : public QToolBar {
    Q_OBJECT
public:
    FindBar();

    void activate();
    void search(bool backwards);
    void showOutcome(bool found);

Q_SIGNALS:
    void requested(const QRegularExpression& pattern, bool backwards);
    void dismissed();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QLineEdit* m_text;
    QCheckBox* m_isPattern;
    QCheckBox* m_matchesCase;
    QLabel* m_status;
};

} // namespace fuelscope::gui
