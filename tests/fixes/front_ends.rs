//! A carry passes through Triton and Shardy.

use crate::applied;

/// Gives the first `«B»` another size, and expects all others, and each `«H»` that is half of it, to follow.
#[track_caller]
fn assert_carried(marked: &str, function: &str) {
    let sized = |text: &str, size: i64| text.replace("«B»", &size.to_string()).replace("«H»", &(size / 2).to_string());
    let edited = sized(&marked.replacen("«B»", "64", 1), 16);
    assert_eq!(applied(&edited, function, "Carry"), (sized(marked, 64), vec![]));
}

#[test]
fn a_tile_takes_its_ranges_masks_and_sums_along() {
    assert_carried(
        "tt.func @rows(%a: tensor<«B»x32xf16>, %b: tensor<32x32xf16>, %base: !tt.ptr<f32>) {
  %zero = arith.constant dense<0.0> : tensor<«B»x32xf32>
  %0 = tt.dot %a, %b, %zero : tensor<«B»x32xf16> * tensor<32x32xf16> -> tensor<«B»x32xf32>
  %1 = tt.make_range {end = «B» : i32, start = 0 : i32} : tensor<«B»xi32>
  %2 = tt.expand_dims %1 {axis = 1 : i32} : tensor<«B»xi32> -> tensor<«B»x1xi32>
  %3 = tt.broadcast %2 : tensor<«B»x1xi32> -> tensor<«B»x32xi32>
  %4 = arith.sitofp %3 : tensor<«B»x32xi32> to tensor<«B»x32xf32>
  %5 = arith.addf %0, %4 : tensor<«B»x32xf32>
  %6 = tt.reshape %5 : tensor<«B»x32xf32> -> tensor<«B»x2x16xf32>
  tt.return
}
",
        "@rows",
    );
}

#[test]
fn layouts_keep_their_aliases() {
    assert_carried(
        "#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#flat = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#smem = #ttg.shared_memory
tt.func @staged(%x: tensor<«B»xf32, #line>) {
  %0 = ttg.local_alloc %x : (tensor<«B»xf32, #line>) -> !ttg.memdesc<«B»xf32, #flat, #smem>
  %1 = ttg.local_load %0 : !ttg.memdesc<«B»xf32, #flat, #smem> -> tensor<«B»xf32, #line>
  tt.return
}
",
        "@staged",
    );
}

#[test]
fn local_shapes_follow_global_ones() {
    assert_carried(
        r#"sdy.mesh @mesh = <["data"=2]>
func.func @main(%x: tensor<«B»x8xf32>) -> tensor<«B»x8xf32> {
  %0 = sdy.sharding_constraint %x <@mesh, [{"data"}, {}]> : tensor<«B»x8xf32>
  %1 = sdy.manual_computation(%0) in_shardings=[<@mesh, [{"data"}, {}]>] out_shardings=[<@mesh, [{"data"}, {}]>] manual_axes={"data"} (%part: tensor<«H»x8xf32>) {
    %2 = stablehlo.abs %part : tensor<«H»x8xf32>
    sdy.return %2 : tensor<«H»x8xf32>
  } : (tensor<«B»x8xf32>) -> tensor<«B»x8xf32>
  return %1 : tensor<«B»x8xf32>
}
"#,
        "@main",
    );
}
