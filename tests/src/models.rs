//! Valid models of any size, which `mlir-opt` 22 accepts too.
//!
//! Each has results named `%spare…` that nothing uses, and whose type ends in `4xf32>`: another digit there is one fault.

use std::fmt::Write;

const TOKENS: &str = "tensor<2x12x4xf32>";

/// One TOSA function of about `ops` ops: attention-like blocks, one after the other.
pub fn flat(ops: usize) -> String {
    with_weights(ops, 0)
}

/// As [`flat`], after constants whose digits take `megabytes`, 5 on each line.
pub fn with_weights(ops: usize, megabytes: usize) -> String {
    let (zero, turned, scores, sums) =
        ("tensor<1xf32>", "tensor<2x4x12xf32>", "tensor<2x12x12xf32>", "tensor<2x12x1xf32>");
    let mut text = format!("func.func @main(%h0: {TOKENS}, %zero: {zero}) -> {TOKENS} {{\n");
    let mut dice = fastrand::Rng::with_seed(0);
    for index in 0..megabytes / 5 {
        let digits: String = std::iter::repeat_with(|| dice.digit(16)).take(5_000_000).collect();
        let ty = "tensor<625000xf32>";
        writeln!(text, r#"  %w{index} = "tosa.const"() <{{values = dense<"0x{digits}"> : {ty}}}> : () -> {ty}"#)
            .unwrap();
    }
    for n in 0..ops / 8 {
        let next = n + 1;
        write!(
            text,
            "  %keys{n} = tosa.transpose %h{n} {{perms = array<i32: 0, 2, 1>}} : ({TOKENS}) -> {turned}
  %scores{n} = tosa.matmul %h{n}, %keys{n}, %zero, %zero : ({TOKENS}, {turned}, {zero}, {zero}) -> {scores}
  %exp{n} = tosa.exp %scores{n} : ({scores}) -> {scores}
  %sums{n} = tosa.reduce_sum %exp{n} {{axis = 2 : i32}} : ({scores}) -> {sums}
  %soft{n} = tosa.sub %exp{n}, %sums{n} : ({scores}, {sums}) -> {scores}
  %mixed{n} = tosa.matmul %soft{n}, %h{n}, %zero, %zero : ({scores}, {TOKENS}, {zero}, {zero}) -> {TOKENS}
  %spare{n} = tosa.tanh %mixed{n} : ({TOKENS}) -> {TOKENS}
  %h{next} = tosa.add %h{n}, %mixed{n} : ({TOKENS}, {TOKENS}) -> {TOKENS}
"
        )
        .unwrap();
    }
    text + &format!("  return %h{} : {TOKENS}\n}}\n", ops / 8)
}

/// One function of `linalg.generic` ops with their bodies, about `ops` ops in all.
pub fn linalg(ops: usize) -> String {
    let mut text = format!(
        "#all = affine_map<(b, t, c) -> (b, t, c)>\n#last = affine_map<(b, t, c) -> (c)>\n\
         func.func @main(%h0: {TOKENS}, %bias: tensor<4xf32>) -> {TOKENS} {{\n"
    );
    let traits = r#"{indexing_maps = [#all, #last, #all], iterator_types = ["parallel", "parallel", "parallel"]}"#;
    for n in 0..ops / 6 {
        let next = n + 1;
        write!(
            text,
            "  %out{n} = tensor.empty() : {TOKENS}
  %spare{n} = tensor.cast %out{n} : {TOKENS} to {TOKENS}
  %h{next} = linalg.generic {traits} ins(%h{n}, %bias : {TOKENS}, tensor<4xf32>) outs(%out{n} : {TOKENS}) {{
  ^bb0(%in: f32, %shift: f32, %old: f32):
    %sum = arith.addf %in, %shift : f32
    %new = math.tanh %sum : f32
    linalg.yield %new : f32
  }} -> {TOKENS}
"
        )
        .unwrap();
    }
    text + &format!("  return %h{} : {TOKENS}\n}}\n", ops / 6)
}

/// A chain whose sizes are all inferred. Its second line fixes the batch to 2, so a digit there changes every op.
pub fn rippling(ops: usize) -> String {
    let open = "tensor<?x12x4xf32>";
    let mut text = format!(
        "func.func @main() -> {open} {{\n  %batch = arith.constant 2 : index\n  %h0 = tensor.empty(%batch) : {open}\n"
    );
    for n in 0..ops {
        writeln!(text, "  %h{} = tosa.exp %h{n} : ({open}) -> {open}", n + 1).unwrap();
    }
    text + &format!("  %last = tosa.exp %h{ops} : ({open}) -> {TOKENS}\n  return %h{ops} : {open}\n}}\n")
}

/// Functions that each call the next.
pub fn calls(functions: usize) -> String {
    let function = |n: usize| {
        format!(
            "func.func @f{n}(%x: {TOKENS}) -> {TOKENS} {{
  %exp = tosa.exp %x : ({TOKENS}) -> {TOKENS}
  %y = call @f{}(%exp) : ({TOKENS}) -> {TOKENS}
  return %y : {TOKENS}
}}
",
            n + 1
        )
    };
    let last = format!("func.func @f{functions}(%x: {TOKENS}) -> {TOKENS} {{\n  return %x : {TOKENS}\n}}\n");
    (0..functions).map(function).collect::<String>() + &last
}

/// The dumps of a model of 1,000 ops. Every second pass changes one kind of op.
pub fn log(megabytes: usize) -> String {
    let model = flat(1000);
    let dump = |n: usize| {
        let state = model.replace("tosa.tanh", ["tosa.tanh", "tosa.erf"][n / 2 % 2]);
        format!("// -----// IR Dump After Pass{n} (pass-{n}) //----- //\n{state}\n")
    };
    (0..megabytes * 1_000_000 / model.len()).map(dump).collect()
}

/// The line of the spare result nearest the middle, and the column of its last size.
pub fn spare_digit(text: &str) -> (usize, usize) {
    let spares: Vec<_> = text.lines().enumerate().filter(|(_, line)| line.starts_with("  %spare")).collect();
    let (number, line) = spares[spares.len() / 2];
    (number, line.len() - "4xf32>".len())
}
