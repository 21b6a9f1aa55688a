use crate::folder::Folder;

fn project(signature: &str) -> Folder {
    Folder::with(&[("mlir-analyzer.toml", &format!("[shapes]\n\"acme.*\" = '''{signature}'''\n"))])
}

/// A function that applies `acme.op` to tensors of these shapes, which are f32 unless they say otherwise.
fn applied(operands: &str, attributes: &str, result: &str) -> String {
    let ty = |shape: &str| match shape {
        _ if shape.starts_with('!') => shape.replace(';', ", "),
        _ if shape.contains(['f', 'i']) => format!("tensor<{shape}>"),
        _ => format!("tensor<{shape}xf32>"),
    };
    let types: Vec<_> = operands.split_whitespace().map(ty).collect();
    let names: Vec<_> = (0..types.len()).map(|index| format!("%a{index}")).collect();
    let arguments: Vec<_> = names.iter().zip(&types).map(|(name, ty)| format!("{name}: {ty}")).collect();
    let op = format!("acme.op {} {{{attributes}}} : ({}) -> {}", names.join(", "), types.join(", "), ty(result));
    format!("func.func @f({}) {{\n  %0 = {op}\n  return\n}}\n", arguments.join(", "))
}

#[test]
fn each_part_of_the_notation_infers_its_result() {
    let transposed = "[k, m] if $flip else [m, k], [k, n] -> [m, n]";
    let rows = [
        ("[*b, m, k], [*b, k, n] -> [*b, m, n]", "5x2x3 5x3x4", "", "5x2x4"),
        ("[h, w] -> [h + $by[0], w * $times]", "2x3", "by = array<i64: 7>, times = 2", "9x6"),
        ("[*#s]: T... -> [*s]: T", "4x1 3 1x1", "", "4x3"),
        ("[*s], [*#s] -> [*s]: i1", "4x3 3", "", "4x3xi1"),
        (transposed, "3x2 3x4", "flip = true", "2x4"),
        (transposed, "2x3 3x4", "flip = false", "2x4"),
        (transposed, "2x3 3x4", "", "2x4"),
        ("x -> reduce(x, $axes, $keep)", "2x3x4", "axes = [0, -1], keep", "1x3x1"),
        ("x -> reduce(x, $axes, $keep)", "2x3x4", "", "f32"),
        ("x... -> concat(x, $axis)", "2x3 2x5", "axis = -1 : si32", "2x8"),
        ("x -> permute(x, $order)", "2x3x4", "order = array<i64: 2, 0, 1>", "4x2x3"),
        ("x -> swap(x, $a, $b or -1)", "2x3x4", "a = 0", "4x3x2"),
        ("x -> insert(x, $axis, 1)", "2x3", "axis = -1", "2x3x1"),
        ("x -> replace(x, $axis, x[$axis] / 2)", "2x7", "axis = 1", "2x3"),
        ("x -> reshape(x, $shape)", "2x6", "shape = [3, -1]", "3x4"),
        ("x -> x + $pad[0::2] + $pad[1::2]", "2x3", "pad = [1, 2, 3, 4]", "5x10"),
        ("[n, c] -> [ceildiv(n, $stride[0]), c / $stride[1]]", "5x8", "stride = 2", "3x4"),
        ("[k], [k] -> []; [m, k], [k] -> [m]", "2x3 3", "", "2"),
        ("x, [n]? -> x if $mode == 'same' else [prod(x)]", "2x3", "mode = \"flat\"", "6"),
        ("[..., n] -> [n]", "2x3x4", "", "4"),
    ];
    for (signature, operands, attributes, result) in rows {
        let folder = project(signature);
        let right = applied(operands, attributes, result);
        assert_eq!(folder.faults(&right), [""; 0], "{signature}");
        assert_eq!(folder.faults(&applied(operands, attributes, "97")), ["2:shapes/result"], "{signature}");
        folder.run("check --fix --deny-unchecked case.mlir").gives(0, &[]);
        assert_eq!(folder.read("case.mlir"), right);
    }
}

#[test]
fn what_does_not_fit_is_reported_with_its_numbers() {
    let rows = [
        ("[m, k], [k, n] -> [m, n]", "2x3 8x4", "", "shapes/operand", "3 (k) and 8 (k)"),
        ("[m, k] -> [m]", "2x3x4", "", "shapes/operand", "must have rank 2, not 3"),
        ("[*#s]... -> [*s]", "2x3 4", "", "shapes/operand", "does not broadcast"),
        ("[*s], [*#s] -> [*s]", "1 4", "", "shapes/operand", "and its broadcast"),
        ("[c], [c * $groups] -> _", "2 5", "groups = 2", "shapes/operand", "must be equal"),
        ("_: T, _: T -> _", "2 2xi8", "", "shapes/operand", "f32 and i8"),
        ("_: i32 -> _", "2", "", "shapes/operand", "must be i32, not f32"),
        ("a, b -> a where a[$axis] == b[0]", "2x3 4", "axis = 1", "shapes/operand", "`a[$axis] == b[0]`"),
        ("x -> reduce(x, $axis, 0)", "2x3", "axis = 2", "shapes/attribute", "rank 2 has the axes -2 to 1"),
        ("x -> x * $times", "2x3", "times = [2]", "shapes/attribute", "as many entries"),
        ("x -> x", "2 2", "", "shapes/count", "does not take 2 operands"),
    ];
    for (signature, operands, attributes, code, words) in rows {
        let folder = project(signature);
        assert_eq!(folder.faults(&applied(operands, attributes, "2")), [format!("2:{code}")], "{signature}");
        folder.run("check case.mlir").gives(1, &[words]);
    }
}

#[test]
fn what_is_not_known_raises_nothing() {
    let rows = [
        ("[*#s]... -> [*s]", "1 *", ""),
        ("[m, k], [k, n] -> [m, n]", "?x? ?x9", ""),
        ("[k] -> []; [m, k] -> [m, m]", "*", ""),
        ("[m, n] -> [m * $times, n + 6]", "2x3", "times = #acme.many"),
        ("[m, n] -> [m / $times, 9]", "2x3", "times = 0"),
    ];
    for (signature, operands, attributes) in rows {
        assert_eq!(project(signature).faults(&applied(operands, attributes, "7x9")), [""; 0], "{signature}");
    }
}

#[test]
fn a_bad_signature_is_reported_at_its_column() {
    let rows = [
        ("[m, k -> [m]", 6, "expected `,` or `]`, not `->`"),
        ("[rows] -> [rwos]", 11, "no operand gives `rwos`: did you mean `rows`?"),
        ("[*b, n] -> [b, n]", 12, "write `*` before"),
        ("[*a, *b] -> _", 6, "one `*` at most"),
        ("x -> reduse(x)", 5, "did you mean `reduce`?"),
        ("x -> reduce(x)", 5, "write `reduce(shape, axes, keep)`"),
        ("x -> x: T", 8, "no operand gives it"),
        ("x?, y -> x", 0, "comes last"),
        (&format!("x -> {}", "(".repeat(99)), 29, "nests 24 deep"),
    ];
    for (signature, offset, words) in rows {
        let folder = project(signature);
        folder.write("case.mlir", "");
        folder.run("check case.mlir").gives(2, &[words, &format!("mlir-analyzer.toml:2:{}", 15 + offset)]);
    }
}

#[test]
fn the_most_specific_key_applies() {
    let settings = "[shapes]\n'acme.*' = 'x -> x'\n'acme.{op,other}' = '_ -> [3]'\n";
    assert_eq!(Folder::with(&[("mlir-analyzer.toml", settings)]).faults(&applied("2", "", "3")), [""; 0]);
}

#[test]
fn a_type_of_the_project_can_be_shaped() {
    let settings = "shaped-types = ['acme.tensor']\n[shapes]\n'acme.op' = '[m, n] -> [n, m]'\n";
    let folder = Folder::with(&[("mlir-analyzer.toml", settings)]);
    for [input, output] in [["2x3xf32;#acme.sram", "3x2xf32;#acme.sram"], ["[2;3];f32", "[3;2];f32"]] {
        let [input, output] = [input, output].map(|body| format!("!acme.tensor<{body}>"));
        assert_eq!(folder.faults(&applied(&input, "", &input)), ["2:shapes/result"]);
        folder.run("check --fix case.mlir").gives(0, &[]);
        assert_eq!(folder.read("case.mlir"), applied(&input, "", &output));
    }
}

#[test]
fn a_size_is_carried_through_described_ops() {
    let folder = project("[m, n] -> [n, m]");
    let model = |rows: u8| {
        let [a, b] = [format!("tensor<{rows}x3xf32>"), format!("tensor<3x{rows}xf32>")];
        format!(
            "func.func @f(%x: {a}) -> {a} {{\n  %0 = acme.flip %x : {a} -> {b}\n  \
             %1 = \"acme.flip\"(%0) : ({b}) -> {a}\n  return %1 : {a}\n}}\n"
        )
    };
    folder.write("case.mlir", model(2));
    assert_eq!(folder.run("specialize case.mlir --shape arg0=8x3").gives(0, &[]).stdout, model(8));
}

#[test]
fn a_rule_is_lent_under_other_names_or_for_shapes_alone() {
    let dialect = r#"{"format": 2, "name": "acme", "ops": [{"name": "acme.op", "custom_syntax": true,
        "operands": [{"name": "x"}], "results": [{"name": "y"}], "attributes": [{"name": "dim"}]}]}"#;
    let folder = Folder::with(&[("dialects/acme.json", dialect)]);
    let lend = |terms: &str| {
        let rule = format!("'acme.op' = {{ like = 'tosa.reduce_sum', {terms} }}");
        folder.write("mlir-analyzer.toml", format!("dialects = ['dialects/*.json']\n[rules]\n{rule}\n"));
    };
    let faults =
        |result| folder.faults(&applied("2x3", "dim = 1 : i32", result).replace("acme.op %a0", "\"acme.op\"(%a0)"));
    lend("attributes = { axis = 'dim' }");
    assert_eq!([faults("2x1").len(), faults("2x3").len(), faults("2x1xi32").len()], [0, 1, 1]);
    lend("attributes = { axis = 'dim' }, only = 'shapes'");
    assert_eq!([faults("2x1").len(), faults("2x3").len(), faults("2x1xi32").len()], [0, 1, 0]);
    lend("attributes = { axis = 'dims' }");
    folder.run("check case.mlir").gives(2, &["acme.op has no attribute `dims`"]);
}
