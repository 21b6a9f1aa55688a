//! What ops cost.

use reader::Behaviour;

use super::Dialect;
use crate::shared::costs::{convolution, product, size_from_end, transposed_convolution};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.macs(&["conv_2d", "fully_connected"], |op| convolution(op, op.operands.get(1)?, 0));
    dialect.macs(&["depthwise_conv_2d"], |op| convolution(op, op.operands.get(1)?, 3));
    dialect.macs(&["transpose_conv"], |op| transposed_convolution(op.operands.get(2)?, op.operands.get(1)?, 3));
    dialect.macs(&["batch_matmul"], |op| {
        product(
            op,
            size_from_end(op.operands.first()?, if op.flag(Dialect::of(op).adjoint_flags()[0]) { 2 } else { 1 })?,
        )
    });
}
