//! Integers: the sizes of tensors, and the arithmetic and comparisons that models do on them.

use ir::{Dim, Maybe};
use rules::Comparison;

use super::call::{Call, Family};
use crate::shared::contents::Contents;
use crate::torch::values::{gives_integer, integer};
use crate::torch::{ARGUMENT, ELEMENT_COUNT, dtype};

pub const FAMILIES: &[Family] = &[
    ("size.int sym_size.int", |c| {
        let input = c.input()?;
        let axis = c.strict_dim("dim", input.rank()?)?;
        gives(c, input.dim(axis))
    }),
    // The types say nothing of how a tensor lies in memory.
    ("sym_stride.int", |c| {
        c.strict_dim("dim", c.input()?.rank()?)?;
        gives(c, Dim::UNKNOWN)
    }),
    ("sym_storage_offset", |c| gives(c, Dim::UNKNOWN)),
    ("size", |c| {
        c.cx.result_ints(0, c.input()?.shape()?);
        Some(())
    }),
    ("_shape_as_tensor", |c| {
        c.dtype(&dtype::long());
        let shape = c.input()?.shape()?;
        c.cx.result_ints(0, &shape);
        c.shape(&[Dim::from(shape.len() as i64)])
    }),
    ("dim", |c| gives(c, Dim::from(c.input()?.rank()? as i64))),
    ("numel sym_numel", |c| gives(c, c.input()?.element_count())),
    ("len.Tensor", |c| {
        let shape = c.shape_from(c.input()?, 1)?;
        gives(c, shape[0].plain())
    }),
    ("prim.dtype", |c| gives(c, dtype::number_of(c.input()?.element()).into())),
    ("item _local_scalar_dense Int.Tensor IntImplicit ScalarImplicit Float.Tensor FloatImplicit Bool.Tensor", item),
    ("Int.Scalar Int.bool", |c| gives(c, integer(c.op.operands.first()?))),
    ("neg.int", |c| gives(c, -c.int("a"))),
    ("add.int add", |c| gives(c, c.int("a") + c.int("b"))),
    ("sub.int sub", |c| gives(c, c.int("a") - c.int("b"))),
    ("mul.int mul", |c| {
        let (a, b) = (c.int("a"), c.int("b"));
        gives(c, if a.is_unknown() || b.is_unknown() { Dim::UNKNOWN } else { a * b })
    }),
    ("floordiv.int", |c| divide(c, |a, b| a.floor_div(b))),
    ("remainder.int", |c| divide(c, |a, b| a.modulo(b))),
    ("prim.min.int", |c| gives(c, c.int("a").min(c.int("b")))),
    ("prim.max.int", |c| gives(c, c.int("a").max(c.int("b")))),
    ("eq.int ne.int", equality),
    ("lt.int", |c| answers(c, less(&c.int("a"), &c.int("b")))),
    ("gt.int", |c| answers(c, less(&c.int("b"), &c.int("a")))),
    ("ge.int", |c| answers(c, less(&c.int("a"), &c.int("b")).map(|less| !less))),
    ("le.int", |c| answers(c, less(&c.int("b"), &c.int("a")).map(|less| !less))),
    ("Bool.int", |c| answers(c, c.int("a").same(&0.into()).map(|is_zero| !is_zero))),
    ("__not__", |c| answers(c, c.flag("self").map(|flag| !flag))),
    ("__and__.bool", |c| answers(c, ir::all([c.flag("a"), c.flag("b")]))),
    ("__or__.bool", |c| answers(c, ir::any([c.flag("a"), c.flag("b")]))),
    ("_assert_scalar", |c| {
        let message = c.text("assert_msg").unwrap_or("");
        c.require(ARGUMENT, !c.int("self").is(0), "self", || format!("this assertion always fails: {message}"))
    }),
    ("sym_constrain_range sym_constrain_range_for_size", |c| {
        let size = c.int("size");
        let (least, most) = (c.int("min"), c.int("max"));
        c.require(ARGUMENT, !size.is_below(&least), "size", || format!("the size is {size}, below `min`, {least}"))?;
        c.require(ARGUMENT, !size.exceeds(&most), "size", || format!("the size is {size}, above `max`, {most}"))
    }),
];

fn gives(c: &mut Call<'_, '_>, value: Dim) -> Option<()> {
    gives_integer(c.cx, 0, value);
    Some(())
}

fn answers(c: &mut Call<'_, '_>, answer: Maybe) -> Option<()> {
    gives(c, i64::from(answer?).into())
}

fn less(a: &Dim, b: &Dim) -> Maybe {
    if a.is_below(b) { Some(true) } else { a.at_least(b).then_some(false) }
}

fn equality(c: &mut Call<'_, '_>) -> Option<()> {
    let (left, right, is_equality) = (c.int("a"), c.int("b"), c.name == "eq.int");
    let answer = left.same(&right).map(|same| same == is_equality);
    c.cx.result_comparison(0, Comparison { left, right, is_equality });
    answers(c, answer)
}

fn divide(c: &mut Call<'_, '_>, operation: fn(&Dim, &Dim) -> Dim) -> Option<()> {
    let divisor = c.int("b");
    c.require(ARGUMENT, !divisor.is(0), "b", || "this divides by 0".to_owned())?;
    gives(c, operation(&c.int("a"), &divisor))
}

fn item(c: &mut Call<'_, '_>) -> Option<()> {
    let input = c.input()?;
    let count = input.element_count();
    c.require_of(ELEMENT_COUNT, !count.differs(1), input, || format!("{input} must have 1 element, not {count}"))?;
    let is_integer =
        ["torch.int", "torch.number"].iter().any(|name| c.op.results.iter().any(|own| own.ty.is_named(name)));
    gives(c, Contents::known(input).filter(|_| is_integer)?.values.pop()?)
}
