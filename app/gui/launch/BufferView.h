#pragma once

#include "run/RunResult.h"

#include <QAbstractTableModel>
#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QTableView;

namespace fuelscope::gui {

/// A buffer's elements, a fixed number to a row, formatted only when they are shown.
class BufferModel : public QAbstractTableModel {
    Q_OBJECT
public:
    /// The pointer keeps the run's result alive.
    void show(std::shared_ptr<const run::BufferResult> buffer, bool hex);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::shared_ptr<const run::BufferResult> m_buffer;
    std::uint64_t m_columns = 1;
    bool m_hex = false;
};

/// The buffers of a run.
class BufferView : public QWidget {
    Q_OBJECT
public:
    BufferView();

    /// It hides itself if there are none.
    void setResult(std::shared_ptr<const run::RunResult> result);

private:
    void showChosen();

    std::shared_ptr<const run::RunResult> m_result;
    BufferModel m_model;
    QComboBox* m_choice;
    QCheckBox* m_hex;
    QLabel* m_summary;
    QTableView* m_table;
};

} // namespace fuelscope::gui
