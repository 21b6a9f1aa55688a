//! Fixes that would only trade one fault for another are not offered.

use ide::WindowSize;

use crate::checked;

#[test]
fn a_cast_of_arith_is_offered_only_for_types_that_it_takes() {
    let casts = |spelt: &str| {
        let [from, to] = ["f64", "f32"].map(|element| spelt.replace('E', element));
        let text =
            format!("func.func @f() -> {to} {{\n  %0 = \"acme.make\"() : () -> {from}\n  return %0 : {from}\n}}");
        let actions = checked(&text, WindowSize::default()).quick_fixes(0..text.len());
        actions.iter().filter(|action| action.title.starts_with("Cast")).count()
    };
    assert_eq!(["tensor<4xE>", "tensor<*xE>", "memref<4xE>", "!torch.vtensor<[4],E>"].map(casts), [1, 0, 0, 0]);
}

#[test]
fn a_range_gets_only_an_end_that_triton_takes() {
    let ends = |count: usize| {
        let text = format!("%0 = tt.make_range {{start = 0 : i32, end = 128 : i32}} : tensor<{count}xi32>");
        let actions = checked(&text, WindowSize::default()).quick_fixes(0..text.len());
        actions.iter().filter(|action| action.title.starts_with("Change the end")).count()
    };
    assert_eq!([64, 0, 129].map(ends), [1, 0, 0]);
}
