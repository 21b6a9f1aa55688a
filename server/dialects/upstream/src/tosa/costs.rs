//! What ops cost.

use reader::Behaviour;
use rules::{Cost, Op, Value};

use crate::shared::costs::{convolution, counted_rounds, product, size_from_end, transposed_convolution};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.macs(&["conv2d", "conv3d", "fully_connected"], |op| convolution(op, op.operands.get(1)?, 0));
    dialect.macs(&["conv2d_block_scaled"], |op| convolution(op, op.operands.get(2)?, 0));
    dialect.macs(&["depthwise_conv2d"], |op| op.operands.get(1).and_then(|own| product(op, own.dim(0) * own.dim(1))));
    dialect.macs(&["transpose_conv2d"], |op| transposed_convolution(op.operands.first()?, op.operands.get(1)?, 3));
    dialect.macs(&["matmul", "matmul_t", "matmul_t_block_scaled"], |op| {
        product(op, size_from_end(op.operands.first()?, 1)?)
    });
    dialect.macs(&["custom"], |_| None);
    dialect.cost(&["cond_if"], |_, _| Some(Cost::Branches));
    dialect.cost(&["while_loop"], |op, producers| {
        let rounds = counted_rounds(op, producers, less_and_greater, |sum| sum.name == "tosa.add");
        Some(Cost::Repeats(rounds.unwrap_or_default()))
    });
}

fn less_and_greater<'o>(test: &'o Op<'_>) -> Option<[&'o Value; 2]> {
    let [greater, less] = test.operands.first_chunk()?;
    (test.name == "tosa.greater").then_some([less, greater])
}
