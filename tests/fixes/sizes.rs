//! A model at other sizes. In these texts a capital letter stands for a size.

use ide::{File, Refusal, Specialization, WindowSize, apply_edits};

use crate::{applied, checked, offered};

fn shapes(shapes: &[(&str, &[i64])]) -> Specialization {
    let shape = |(name, sizes): &(&str, &[i64])| (name.to_string(), sizes.iter().copied().map(Some).collect());
    Specialization { shapes: shapes.iter().map(shape).collect(), ..Specialization::default() }
}

fn specialized(text: &str, wanted: &Specialization) -> Result<String, Refusal> {
    let [coarse, fine] = [WindowSize::default(), WindowSize(1)]
        .map(|size| checked(text, size).specialize(wanted).map(|edits| apply_edits(text, &edits)));
    assert_eq!(coarse, fine);
    coarse.inspect(|model| assert_eq!(File::checked(model).diagnostics(), [], "{model}"))
}

fn filled(text: &str, letters: &str, sizes: &[i64]) -> String {
    letters.chars().zip(sizes).fold(text.to_owned(), |text, (letter, size)| text.replace(letter, &size.to_string()))
}

#[track_caller]
fn follows(text: &str, letters: &str, [old, new]: [&[i64]; 2], shape: &[i64]) {
    let model = specialized(&filled(text, letters, old), &shapes(&[("x", shape)]));
    assert_eq!(model, Ok(filled(text, letters, new)));
}

fn conflict_lines(text: &str, wanted: &Specialization) -> Vec<usize> {
    let Err(Refusal::Conflicts(conflicts)) = specialized(text, wanted) else { panic!("there is no conflict") };
    conflicts.iter().map(|conflict| text[..conflict.range.start].lines().count()).collect()
}

#[test]
fn an_axis_is_followed_by_where_it_comes_from() {
    let text = "\
func.func @f(%x: tensor<BxSx6xf32>) -> tensor<BxSx6xf32> {
  %flat = tosa.const_shape {values = dense<[M, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %back = tosa.const_shape {values = dense<[B, S, -1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.reshape %x, %flat : (tensor<BxSx6xf32>, !tosa.shape<2>) -> tensor<Mx6xf32>
  %1 = tosa.tanh %0 : (tensor<Mx6xf32>) -> tensor<Mx6xf32>
  %2 = tosa.reshape %1, %back : (tensor<Mx6xf32>, !tosa.shape<3>) -> tensor<BxSx6xf32>
  return %2 : tensor<BxSx6xf32>
}
";
    follows(text, "BSM", [&[1, 6, 6], &[4, 6, 24]], &[4, 6, 6]);
    follows(text, "BSM", [&[1, 6, 6], &[1, 24, 24]], &[1, 24, 6]);
    follows(text, "BSM", [&[6, 6, 36], &[1, 5, 5]], &[1, 5, 6]);
}

#[test]
fn the_lists_of_tensor_ops_follow() {
    let text = "\
func.func @f(%x: tensor<Bx6xf32>) -> tensor<Bx8xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<Bx6xf32> into tensor<Mxf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [B, 6] : tensor<Mxf32> into tensor<Bx6xf32>
  %2 = tensor.extract_slice %1[0, 2] [B, 3] [1, 1] : tensor<Bx6xf32> to tensor<Bx3xf32>
  %row = tensor.extract_slice %1[0, 0] [1, 6] [1, 1] : tensor<Bx6xf32> to tensor<6xf32>
  %empty = tensor.empty() : tensor<Bx8xf32>
  %3 = tensor.insert_slice %2 into %empty[0, 0] [B, 3] [1, 1] : tensor<Bx3xf32> into tensor<Bx8xf32>
  return %3 : tensor<Bx8xf32>
}
";
    follows(text, "BM", [&[1, 6], &[4, 24]], &[4, 6]);
}

#[test]
fn loops_calls_and_broadcasts_follow() {
    let text = "\
func.func @main(%x: tensor<Bx4xf32>, %go: tensor<i1>, %bias: tensor<4xf32>) -> tensor<Bx4xf32> {
  %0 = stablehlo.while(%state = %x) : tensor<Bx4xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %next = func.call @step(%state, %bias) : (tensor<Bx4xf32>, tensor<4xf32>) -> tensor<Bx4xf32>
    stablehlo.return %next : tensor<Bx4xf32>
  }
  %1 = call @step(%0, %bias) : (tensor<Bx4xf32>, tensor<4xf32>) -> tensor<Bx4xf32>
  %2 = stablehlo.concatenate %x, %1, dim = 0 : (tensor<Bx4xf32>, tensor<Bx4xf32>) -> tensor<Mx4xf32>
  return %1 : tensor<Bx4xf32>
}
func.func private @step(%x: tensor<Bx4xf32>, %bias: tensor<4xf32>) -> tensor<Bx4xf32> {
  %rows = stablehlo.broadcast_in_dim %bias, dims = [1] : (tensor<4xf32>) -> tensor<Bx4xf32>
  %0 = stablehlo.add %rows, %x : tensor<Bx4xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<Bx4xf32>) -> tensor<Bx4x2xf32>
  return %0 : tensor<Bx4xf32>
}
";
    follows(text, "BM", [&[1, 2], &[3, 6]], &[3, 4]);
    follows(text, "BM", [&[4, 8], &[1, 2]], &[1, 4]);
}

#[test]
fn a_shared_shape_is_copied_only_where_a_use_keeps_it() {
    let text = "\
func.func @f(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) {
  %all = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %x, %all : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  %1 = tosa.reshape %x, %all : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  %2 = tosa.reshape %y, %all : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  return
}
";
    let both = specialized(text, &shapes(&[("x", &[4, 3]), ("arg1", &[4, 3])])).unwrap();
    assert_eq!(both, text.replace("2x3", "4x3").replace("dense<6>", "dense<[12]>").replace("<6x", "<12x"));
    let one = specialized(text, &shapes(&[("x", &[4, 3])])).unwrap();
    assert_eq!((one.matches("const_shape").count(), one.matches("%x, %all_1").count()), (2, 2), "{one}");
}

#[test]
fn the_members_of_a_list_of_sizes_change() {
    let text = "\
func.func @f(%x: tensor<2x3xf32>) -> index {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %sizes = tensor.from_elements %c2, %c3 : tensor<2xindex>
  %0 = tensor.reshape %x(%sizes) : (tensor<2x3xf32>, tensor<2xindex>) -> tensor<2x3xf32>
  return %c2 : index
}
";
    let listed = "%c5 = arith.constant 5 : index\n  %sizes = tensor.from_elements %c5";
    let expected = text.replace("2x3", "5x3").replace("%sizes = tensor.from_elements %c2", listed);
    assert_eq!(specialized(text, &shapes(&[("x", &[5, 3])])), Ok(expected));
}

#[test]
fn each_size_that_follows_is_pinned_and_no_other() {
    let text = "\
func.func @f(%x: tensor<?x6xf32>, %n: index, %fixed: tensor<7xf32>) -> tensor<?x2x3xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x6xf32>
  %0 = tensor.empty(%rows, %n) : tensor<?x?xf32>
  %1 = \"tensor.empty\"(%rows) : (index) -> tensor<?xf32>
  %2 = tensor.extract_slice %x[0, 0] [%rows, 2] [1, 1] : tensor<?x6xf32> to tensor<?x2xf32>
  %3 = tensor.expand_shape %x [[0], [1, 2]] output_shape [%rows, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
  %4 = tensor.cast %fixed : tensor<7xf32> to tensor<?xf32>
  return %3 : tensor<?x2x3xf32>
}
";
    let expected = text
        .replace("(%rows, %n)", "(%n)")
        .replace("(%rows) : (index) -> tensor<?", "() : () -> tensor<4")
        .replace("[%rows", "[4")
        .replace("<?x", "<4x")
        .replace("to tensor<4xf32>", "to tensor<?xf32>");
    assert_eq!(specialized(text, &shapes(&[("x", &[4, 6])])), Ok(expected));
}

const NAMED: &str = r#"
func.func @main(%x: tensor<?x?xf32> {onnx.dim_params = "0:batch,1:seq"}, %y: tensor<?xf32> {onnx.dim_params = "0:batch"}) {
  %0 = "onnx.Relu"(%x) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}
"#;

#[test]
fn a_named_size_is_one_size() {
    let batch = Specialization { named_sizes: vec![("batch".to_owned(), 4)], ..Specialization::default() };
    assert_eq!(specialized(NAMED, &batch), Ok(NAMED.replace("<?x", "<4x")));
    assert_eq!(specialized(NAMED, &shapes(&[("y", &[4])])), Ok(NAMED.replace("<?x", "<4x")));
    assert_eq!(conflict_lines(NAMED, &shapes(&[("x", &[4, 9]), ("y", &[5])])), [2]);
}

#[test]
fn weights_and_unchecked_ops_are_conflicts() {
    let text = "\
func.func @f(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  %weights = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = arith.addf %x, %weights : tensor<2xf32>
  acme.print %y
  return
}
";
    assert_eq!(conflict_lines(text, &shapes(&[("x", &[3])])), [3]);
    assert_eq!(conflict_lines(text, &shapes(&[("y", &[3])])), [4]);
}

fn call_chain(length: usize) -> String {
    let link = |index: usize| {
        let body = format!("%0 = call @f{}(%x) : (tensor<Bxf32>) -> tensor<Bxf32>", index + 1);
        let body = if index + 1 < length { &body } else { "%0 = math.exp %x : tensor<Bxf32>" };
        format!(
            "func.func @f{index}(%x: tensor<Bxf32>) -> tensor<Bxf32> {{\n  {body}\n  return %0 : tensor<Bxf32>\n}}\n"
        )
    };
    (0..length).map(link).collect()
}

#[test]
fn a_carry_checks_each_function_a_few_times_and_can_be_cancelled() {
    let text = call_chain(24).replacen('B', "4", 1).replace('B', "1");
    assert_eq!(applied(&text, "@f0", "Carry"), (call_chain(24).replace('B', "4"), vec![]));
    let file = checked(&text, WindowSize(1));
    let (carry, windows) = (&offered(&file, &text, "@f0")[0], std::sync::atomic::AtomicUsize::new(0));
    let count = || windows.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    assert!(file.change(carry, &|| count() < 6 * text.lines().count()).is_some());
    assert_eq!(file.change(carry, &|| false), None);
}
