#include "gui/launch/BufferView.h"

#include "gui/state/Wording.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QTableView>

#include <bit>

namespace fuelscope::gui {

void BufferModel::show(std::shared_ptr<const run::BufferResult> buffer, bool hex) {
    // A table view counts pixels in an int, so a huge buffer gets wider instead of longer.
    constexpr std::uint64_t mostRows = 1 << 20;
    beginResetModel();
    m_buffer = std::move(buffer);
    m_hex = hex;
    m_columns = m_buffer ? std::max(2UL, std::bit_ceil((m_buffer->count + mostRows - 1) / mostRows)) : 1;
    endResetModel();
}

int BufferModel::rowCount(const QModelIndex& parent) const {
    return m_buffer && !parent.isValid() ? static_cast<int>((m_buffer->count + m_columns - 1) / m_columns) : 0;
}

int BufferModel::columnCount(const QModelIndex& parent) const {
    return m_buffer && !parent.isValid() ? static_cast<int>(m_columns) : 0;
}

QVariant BufferModel::data(const QModelIndex& index, int role) const {
    const std::uint64_t element = index.row() * m_columns + index.column();
    if (!index.isValid() || element >= m_buffer->count)
        return {};
    if (role == Qt::TextAlignmentRole)
        return (Qt::AlignRight | Qt::AlignVCenter).toInt();
    return role == Qt::DisplayRole || role == Qt::ToolTipRole
               ? toQt(run::formatElement(m_buffer->type, m_buffer->bytes, element, m_hex))
               : QVariant();
}

QVariant BufferModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole)
        return {};
    return orientation == Qt::Vertical ? QString::number(section * m_columns) : QString("+%1").arg(section);
}

BufferView::BufferView()
    : m_choice(new QComboBox), m_hex(new QCheckBox(tr("Hex"))), m_summary(plainLabel()), m_table(new QTableView) {
    m_choice->setAccessibleName(tr("Buffer"));
    m_table->setAccessibleName(tr("Buffer elements"));
    m_table->setModel(&m_model);
    m_table->setTabKeyNavigation(false);
    m_table->setMinimumHeight(110);
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_table->verticalHeader()->setMinimumSectionSize(1);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 10);
    m_table->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("-0.000000000"));
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setVerticalSpacing(3);
    layout->setColumnStretch(0, 1);
    layout->addWidget(m_choice, 0, 0);
    layout->addWidget(m_hex, 0, 1);
    layout->addWidget(m_summary, 1, 0, 1, 2);
    layout->addWidget(m_table, 2, 0, 1, 2);
    layout->setRowStretch(2, 1);
    connect(m_choice, &QComboBox::activated, this, &BufferView::showChosen);
    connect(m_hex, &QCheckBox::toggled, this, &BufferView::showChosen);
}

void BufferView::setResult(std::shared_ptr<const run::RunResult> result) {
    m_result = std::move(result);
    setVisible(m_result && !m_result->buffers.empty());
    if (isHidden())
        return m_model.show(nullptr, false);
    const int chosen = m_choice->currentIndex();
    m_choice->clear();
    for (const run::BufferResult& buffer : m_result->buffers)
        m_choice->addItem(
            tr("Arg %1: %2[%3]").arg(buffer.argument).arg(toQt(run::nameOf(buffer.type))).arg(buffer.count));
    m_choice->setCurrentIndex(std::clamp(chosen, 0, m_choice->count() - 1));
    showChosen();
}

void BufferView::showChosen() {
    const run::BufferResult& buffer = m_result->buffers[m_choice->currentIndex()];
    m_model.show({m_result, &buffer}, m_hex->isChecked());
    m_summary->setText(
        tr("Sum %1").arg(toQt(run::formatSum(buffer.sum))) +
        (buffer.firstDifference ? tr("\nDiffers %1").arg(toQt(buffer.firstDifference->toString())) : QString()));
    m_summary->setToolTip(plainToolTip("SHA-256 " + toQt(buffer.sha256)));
}

} // namespace fuelscope::gui
