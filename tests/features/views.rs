//! Inlay hints, semantic tokens and the shape flow.

use ide::{File, TextEdit, apply_edits};
use tests::models;

use crate::{Fixture, ask, in_function};

/// The lines that get a hint, up to their `=`.
fn hinted(body: &str) -> Vec<String> {
    ask(&in_function(body), |Fixture { file, text, .. }| {
        let hints = file.inlay_hints(0..text.len()).into_iter();
        let edits: Vec<_> = hints.map(|hint| TextEdit { range: hint.offset..hint.offset, text: hint.label }).collect();
        let shown = apply_edits(text, &edits);
        let changed = shown.lines().filter(|line| !text.contains(line));
        changed.map(|line| line.split(" = ").next().unwrap().trim().to_owned()).collect()
    })
}

#[test]
fn hints_stand_only_where_inference_knows_more() {
    let body = "%same = tosa.abs %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %vague = tosa.abs %x : (tensor<2x3xf32>) -> tensor<*xf32>
  %twice = tosa.concat %open, %open {axis = 0 : i32} : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %one = arith.constant 1 : index
  %size = tensor.dim %x, %one : tensor<2x3xf32>
  %both:2 = scf.execute_region -> (tensor<*xf32>, f32) {
    scf.yield %vague, %f : tensor<*xf32>, f32
  }";
    assert_eq!(
        hinted(body),
        ["%vague: 2x3xf32", "%twice: (2 * dim(%open, 0)) x 3 x f32", "%size (3)", "%both:2: 2x3xf32, f32"]
    );
}

#[test]
fn hints_keep_to_the_range_that_is_asked_for() {
    let text = models::rippling(200);
    let start = text.find("  %h100 ").unwrap();
    let hints = File::checked(&text).inlay_hints(start..text.find("  %h102 ").unwrap());
    assert_eq!(hints.iter().map(|hint| hint.label.as_str()).collect::<Vec<_>>(), [": 2x12x4xf32"; 2]);
}

#[test]
fn tokens_say_what_each_name_is() {
    let text = "!t = i32
func.func @f(%x: !t) {
  %c = arith.constant {note = #acme.tag} 1 : i32
  %0 = arith.cmpi slt, %x, %c : i32 // %x
  \"acme.op\"(%0)[^next] : (tensor<2x?xi1>) -> ()
}";
    let tokens = ask(text, |own| {
        let tokens = own.file.semantic_tokens(0..own.text.len()).into_iter();
        let shown = tokens.map(|token| {
            format!("{}:{:?}{}", own.shown(&token.range), token.kind, if token.is_definition { "!" } else { "" })
        });
        shown.collect::<Vec<_>>().join(" ")
    });
    let expected = "!t:Type! i32:Type func.func:Op @f:Symbol! %x:Argument! !t:Type \
        %c:Constant! arith.constant:Op note:AttributeName #acme.tag:Attribute i32:Type \
        %0:Value! arith.cmpi:Op slt:EnumCase %x:Argument %c:Constant i32:Type \
        acme.op:Op %0:Value ^next:Block tensor:Type i1:Type";
    assert_eq!(tokens, expected);
}

#[test]
fn the_flow_has_the_ops_around_the_cursor_with_shapes_and_faults() {
    let body = "%apart = arith.negf %f : f32
  %‸sum = tosa.reduce_sum %wrong {axis = 1 : i32} : (tensor<2x9xf32>) -> tensor<*xf32>
  acme.use %sum";
    let (nodes, edges) = ask(&in_function(body), |own| {
        let flow = own.file.shape_flow(own.cursor);
        let edges = flow.edges.iter().map(|edge| (edge.from, edge.to, edge.label.clone())).collect::<Vec<_>>();
        (
            flow.nodes.into_iter().map(|node| (node.label, node.fault.is_some(), node.is_cursor)).collect::<Vec<_>>(),
            edges,
        )
    });
    let expected = [
        ("%x", false, false),
        ("%wrong = tosa.abs", true, false),
        ("%sum = tosa.reduce_sum", false, true),
        ("acme.use", false, false),
    ];
    assert_eq!(nodes, expected.map(|(label, fault, is_cursor)| (label.to_owned(), fault, is_cursor)));
    assert_eq!(
        edges,
        [(0, 1, "2x3xf32"), (1, 2, "2x3xf32, declared 2x9xf32"), (2, 3, "2x1xf32")].map(|(from, to, label)| (
            from,
            to,
            label.to_owned()
        ))
    );
}

/// Each node with what is folded into it, and each edge.
fn drawn(marked: &str) -> (Vec<String>, Vec<String>) {
    ask(marked, |own| {
        let flow = own.file.shape_flow(own.cursor);
        let name = |index: usize| flow.nodes[index].label.split(' ').next().unwrap();
        let node = |node: &ide::FlowNode| [&node.label].into_iter().chain(&node.folded).cloned().collect::<Vec<_>>();
        let edges = flow.edges.iter().map(|edge| format!("{} > {}", name(edge.from), name(edge.to)));
        (flow.nodes.iter().map(|own| node(own).join(" | ")).collect(), edges.collect())
    })
}

#[test]
fn constants_and_weights_fold_into_their_user_unless_they_have_a_fault() {
    let text = "func.func @f(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>, %bias: tensor<3xf32>) {
  %two = stablehlo.constant dense<2.0> : tensor<f32>
  %twos = stablehlo.broadcast_in_dim %two, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
  %wide = stablehlo.broadcast_in_dim %bias, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %sum = stablehlo.add %x, %y : tensor<2x3xf32>
  %scaled = stablehlo.multiply %sum, %twos : tensor<2x3xf32>
  %‸out = stablehlo.add %scaled, %wide : tensor<2x3xf32>
  return
}";
    let folded = ["%scaled = stablehlo.multiply | %twos: 2x3xf32", "%out = stablehlo.add | %wide: 2x3xf32"];
    assert_eq!(drawn(text).0, [["%x", "%y", "%sum = stablehlo.add"].as_slice(), &folded].concat());
    assert!(drawn(&text.replace("dims = [1]", "dims = [0]")).1.contains(&"%wide > %out".to_owned()));
}

#[test]
fn the_flow_passes_through_the_region_of_a_loop() {
    let body = "%loop = scf.for %i = %n to %n step %n iter_args(%state = %x) -> tensor<2x3xf32> {
    %‸next = tosa.abs %state : (tensor<2x3xf32>) -> tensor<2x3xf32>
    scf.yield %next : tensor<2x3xf32>
  }
  acme.use %loop";
    let edges = ["%x > %state", "%state > %next", "%next > scf.yield", "scf.yield > %loop", "%loop > acme.use"];
    let mut found = drawn(&in_function(body)).1;
    found.sort_by_key(|edge| edges.iter().position(|own| own == edge));
    assert_eq!(found, edges);
    let within = ask(&in_function(body), |own| own.file.shape_flow(own.cursor).nodes.remove(3).within);
    assert_eq!(within.as_deref(), Some("%loop = scf.for"));
}

#[test]
fn resources_and_long_constants_are_weights_to_folding() {
    let rows = "  1.0,\n".repeat(20);
    let text =
        format!("%0 = arith.constant dense<[\n{rows}  1.0]> : tensor<21xf32>\n{{-#\n  dialect_resources: {{}}\n#-}}\n");
    let kinds = ask(&text, |own| own.file.folds(9).into_iter().map(|fold| fold.kind).collect::<Vec<_>>());
    assert_eq!(kinds, [ide::FoldKind::Weights; 2]);
}

#[test]
fn the_flow_of_a_long_model_stays_small() {
    let text = models::flat(800);
    let flow = File::checked(&text).shape_flow(text.find("%mixed50 ").unwrap());
    assert!((10..=40).contains(&flow.nodes.len()), "{}", flow.nodes.len());
    assert_eq!(flow.nodes.iter().filter(|node| node.is_cursor).count(), 1);
}
