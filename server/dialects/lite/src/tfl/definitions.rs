//! What the dialect's definitions demand through conditions in C++, which the table lacks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ods::{Measure, Predicate, Trait, TypeClass, ValueDef};
use reader::Behaviour;
use smol_str::SmolStr;

use crate::shared::operands::ANY_RANK;

/// Ops, the places of some of their operands, and the ranks that the verifier admits there.
#[rustfmt::skip]
const RANKS: &[(&[&str], &[usize], RangeInclusive<usize>)] = &[
    (&["range"], &[0, 1, 2], 0..=0),
    (&["cumsum", "topk_v2"], &[1], 0..=0),
    (&["padv2"], &[2], 0..=0),
    (&["non_max_suppression_v4"], &[2, 3, 4], 0..=0),
    (&["non_max_suppression_v5"], &[2, 3, 4, 5], 0..=0),
    (&["slice", "sparse_to_dense"], &[1, 2], 0..=1),
    (&["sparse_to_dense"], &[0], 0..=2),
    (&["unidirectional_sequence_lstm"], &[5, 6, 7, 8], 0..=2),
    (&["depth_to_space", "space_to_depth"], &[0], 0..=4),
    (&["pad", "padv2"], &[0], 0..=5),
    (&["broadcast_to"], &[0], 0..=8),
    (&["conv_3d_transpose", "embedding_lookup", "transpose_conv", "unique"], &[0], 1..=1),
    (&["broadcast_args"], &[0, 1], 1..=1),
    (&["batch_to_space_nd", "broadcast_to", "non_max_suppression_v4", "non_max_suppression_v5", "resize_bilinear", "resize_nearest_neighbor", "reverse_sequence", "reverse_v2", "transpose"], &[1], 1..=1),
    (&["strided_slice"], &[1, 2, 3], 1..=1),
    (&["basic_lstm"], &[3], 1..=1),
    (&["unidirectional_sequence_lstm"], &[9, 10, 11, 12, 13, 14, 15, 17], 1..=1),
    (&["bidirectional_sequence_lstm"], &[9, 10, 11, 12, 13, 14, 15, 17, 26, 27, 28, 29, 30, 31, 32, 34], 1..=1),
    (&["lstm"], &[9, 10, 11, 13, 14, 15, 17], 1..=1),
    (&["gather", "matrix_diag", "softmax", "topk_v2"], &[0], 1..=ANY_RANK),
    (&["scatter_nd"], &[0, 1], 1..=ANY_RANK),
    (&["non_max_suppression_v4", "non_max_suppression_v5"], &[0], 2..=2),
    (&["basic_lstm"], &[0, 1, 2, 4], 2..=2),
    (&["mirror_pad", "pad", "padv2"], &[1], 2..=2),
    (&["bidirectional_sequence_lstm"], &[1, 2, 3, 4, 5, 6, 7, 8, 16, 18, 19, 20, 21, 22, 23, 24, 25, 33], 2..=2),
    (&["unidirectional_sequence_lstm"], &[1, 2, 3, 4, 16], 2..=2),
    (&["batch_to_space_nd"], &[2], 2..=2),
    (&["lstm"], &[2, 3, 5, 6, 7, 16], 2..=2),
    (&["unidirectional_sequence_rnn"], &[4], 2..=2),
    (&["matrix_set_diag", "unidirectional_sequence_lstm"], &[0], 2..=ANY_RANK),
    (&["batch_matmul"], &[0, 1], 2..=ANY_RANK),
    (&["embedding_lookup"], &[1], 2..=ANY_RANK),
    (&["bidirectional_sequence_lstm"], &[0], 3..=3),
    (&["batch_to_space_nd", "space_to_batch_nd"], &[0], 3..=4),
    (&["local_response_normalization", "max_pool_2d", "resize_bilinear", "resize_nearest_neighbor"], &[0], 4..=4),
    (&["transpose_conv"], &[1, 2], 4..=4),
    (&["conv_3d"], &[0, 1], 5..=5),
    (&["conv_3d_transpose"], &[1, 2], 5..=5),
    (&["reshape"], &[1], 1..=1),
    (&["split"], &[0], 0..=1),
];

pub(super) fn install(dialect: &mut Behaviour) {
    for (names, places, ranks) in RANKS {
        let bound = |rank: &usize, open: usize| (*rank != open).then_some(*rank as i64);
        let least = if ranks.start() == ranks.end() { Some(*ranks.start() as i64) } else { bound(ranks.start(), 0) };
        let demand = Predicate::Within(Measure::Rank, least, bound(ranks.end(), ANY_RANK));
        dialect.amend(names, |def| places.iter().for_each(|place| restrict(def.operands.get_mut(*place), &demand)));
    }
    let single = [Predicate::Is(TypeClass::StaticShape), Predicate::Within(Measure::ElementCount, Some(1), Some(1))];
    dialect.amend(&["split"], |def| single.iter().for_each(|demand| restrict(def.operands.first_mut(), demand)));
    dialect.amend(&["control_node"], |def| {
        let token = Predicate::Named("tfl.control".into());
        restrict(def.operands.first_mut(), &token);
        restrict(def.results.last_mut(), &token);
    });
    // The rules of these ops know better how much of the result the verifier compares.
    let broadcasting = dialect.ops_where(|def| def.has(Trait::ResultsBroadcastableShape));
    dialect.amend(&broadcasting.iter().map(SmolStr::as_str).collect::<Vec<_>>(), |def| {
        def.traits.retain(|own| *own != Trait::ResultsBroadcastableShape);
    });
    // These have TensorFlow's variant of the trait.
    dialect.amend(&["ceil", "cos", "floor", "local_response_normalization", "neg", "round", "sin", "square"], |def| {
        def.traits.push(Trait::SameOperandsAndResultType);
    });
}

fn restrict(value: Option<&mut ValueDef>, demand: &Predicate) {
    if let Some(value) = value {
        value.predicate = Arc::new(Predicate::All(vec![(*value.predicate).clone(), demand.clone()]));
    }
}
