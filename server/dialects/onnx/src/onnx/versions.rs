//! onnx-mlir gives older versions of an op names of their own, such as `onnx.PadV11`.

use smol_str::{SmolStr, format_smolstr};

/// For each such op, the version in each name, with the last opset that has it.
const OLDER: &[(&str, &[(i64, i64)])] = &[
    ("Clip", &[(6, 10), (11, 11), (12, 12)]),
    ("DFT", &[(17, 19)]),
    ("GridSample", &[(16, 19)]),
    ("GroupNormalization", &[(18, 20)]),
    ("Pad", &[(2, 10), (11, 12), (13, 17), (18, 18)]),
    ("ReduceL1", &[(13, 17)]),
    ("ReduceL2", &[(13, 17)]),
    ("ReduceLogSum", &[(13, 17)]),
    ("ReduceLogSumExp", &[(13, 17)]),
    ("ReduceMax", &[(13, 17), (18, 19)]),
    ("ReduceMean", &[(13, 17)]),
    ("ReduceMin", &[(13, 17), (18, 19)]),
    ("ReduceProd", &[(13, 17)]),
    ("ReduceSum", &[(11, 12)]),
    ("ReduceSumSquare", &[(13, 17)]),
    ("Resize", &[(10, 10), (11, 12), (13, 17), (18, 18)]),
    ("Softmax", &[(11, 12)]),
    ("Split", &[(11, 12), (13, 17)]),
    ("Squeeze", &[(11, 12)]),
    ("Unsqueeze", &[(11, 12)]),
    ("Upsample", &[(7, 8)]),
];

/// The names that the op of a model may have in the dialect, the likeliest first. Without an opset, that is the latest.
pub fn candidates(name: &str, opset: Option<i64>, results: usize) -> impl Iterator<Item = SmolStr> {
    let older = OLDER.iter().find(|(own, _)| name.strip_prefix("onnx.") == Some(own)).map_or(&[][..], |(_, all)| all);
    let spelt = move |(version, _): &(i64, i64)| format_smolstr!("{name}V{version}");
    let for_opset = older.iter().find(|(_, last)| opset.is_some_and(|opset| opset <= *last)).map(spelt);
    let for_inference =
        (name == "onnx.BatchNormalization" && results == 1).then(|| format_smolstr!("{name}InferenceMode"));
    for_opset.into_iter().chain(for_inference).chain([name.into()]).chain(older.iter().rev().map(spelt))
}
