//! Where a result disagrees with an attribute, either may be the slip.

use crate::{applied, titles};

/// `S` is the first stride, `P` the second padding, and `H` and `W` are the sizes after each op.
const POOLS: &str = "\
func.func @f(%x: tensor<1x16x16x1xf32>) -> tensor<1xWxWx1xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: S, S>} : (tensor<1x16x16x1xf32>) -> tensor<1xHxHx1xf32> // first
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 3, 3>, pad = array<i64: P, 1, P, 1>, stride = array<i64: 2, 2>} : (tensor<1xHxHx1xf32>) -> tensor<1xWxWx1xf32>
  return %1 : tensor<1xWxWx1xf32>
}
";

fn pools([stride, padding, first, second]: [&str; 4]) -> String {
    POOLS.replace('S', stride).replace('P', padding).replace('H', first).replace('W', second)
}

#[test]
fn a_stride_is_restored_or_carried_to_the_end() {
    let (text, place) = (pools(["1", "0", "8", "4"]), "tensor<1x8x8x1xf32> // first");
    assert_eq!(applied(&text, place, "the stride to [2, 2]"), (pools(["2", "0", "8", "4"]), vec![]));
    assert_eq!(applied(&text, place, "the type of %0"), (pools(["1", "1", "15", "8"]), vec![]));
    assert_eq!(titles(&text, place).len(), 2);
}

#[test]
fn no_padding_exceeds_the_kernel() {
    let text = "\
func.func @f(%x: tensor<1x8x8x1xf32>, %w: tensor<1x3x3x1xf32>, %z: tensor<1xf32>) -> tensor<1x8x8x1xf32> {
  %0 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<1x8x8x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x1xf32>
  return %0 : tensor<1x8x8x1xf32>
}
";
    let carried = "Change the padding to [0, 1, 0, 1] and the type of %0 to tensor<1x4x4x1xf32>";
    assert_eq!(titles(text, "2, 2"), ["Change the stride to [1, 1]", carried]);
    let (fixed, stops) = applied(text, "2, 2", carried);
    assert!(stops.is_empty() && fixed.contains("return %0 : tensor<1x4x4x1xf32>"), "{fixed}");
}

#[test]
fn any_op_is_offered_its_one_number() {
    for (op, wrong, right) in [
        ("tosa.reduce_max %x {axis = N : i32} : (tensor<1x1x6x6xf32>) -> tensor<1x1x6x1xf32>", "2", "3"),
        (
            r#""onnx.MaxPoolSingleOut"(%x) {kernel_shape = [2, 2], strides = [N, N]} : (tensor<1x1x6x6xf32>) -> tensor<1x1x3x3xf32>"#,
            "3",
            "2",
        ),
    ] {
        let text = format!("func.func @f(%x: tensor<1x1x6x6xf32>) {{\n  %0 = {op}\n  return\n}}\n");
        let place = op.rsplit(' ').next().unwrap();
        assert_eq!(applied(&text.replace('N', wrong), place, "Change `").0, text.replace('N', right));
    }
}
