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

#[test]
fn the_flow_of_a_long_model_stays_small() {
    let text = models::flat(800);
    let flow = File::checked(&text).shape_flow(text.find("%mixed50 ").unwrap());
    assert!((10..=40).contains(&flow.nodes.len()), "{}", flow.nodes.len());
    assert_eq!(flow.nodes.iter().filter(|node| node.is_cursor).count(), 1);
}
