//! Calls of code that only the compiler or the runtime knows.

use ir::{Attr, Container, Type, TypeKind};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::codes::numbered;
use super::records::Record;
use super::{contents, jax, results};

numbered! {
    /// Layouts are given for all operands and results or for none, and each orders the axes of its tensor.
    LAYOUTS = "custom_call/layouts", Error;
    /// An alias names a part of an operand and a part of the results, which have one type.
    ALIASES = "custom_call/aliases", Error;
    /// `backend_config` is a dictionary with the typed FFI (`api_version` 4), and a string otherwise.
    CONFIG = "custom_call/backend-config", Error;
    /// `@CreateBuffer` makes a memref, `@Pin` turns a tensor into one and `@Unpin` back. Any other memref that a call
    /// gives is an alias of one operand.
    BUFFERS = "custom_call/buffers", Error;
    /// The results have the sizes that the operands named by `indices_of_shape_operands` hold.
    SHAPES = "custom_call/shape-operands", Warning;
    /// The condition of a `@shape_assertion` can hold.
    ASSERTION = "custom_call/shape-assertion", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["custom_call"], custom_call);
}

fn custom_call(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let output = match op.results.as_slice() {
        [only] => only.ty.clone(),
        several => TypeKind::Tuple(several.iter().map(|result| result.ty.clone()).collect()).into(),
    };
    layouts(op, cx, &output)?;
    config(op, cx)?;
    let aliased = aliases(op, cx, &output)?;
    match op.attr("call_target_name")?.as_str()? {
        "CreateBuffer" => buffer_call(op, cx, None, Container::MemRef),
        "Pin" => buffer_call(op, cx, Some(Container::Tensor), Container::MemRef),
        "Unpin" => buffer_call(op, cx, Some(Container::MemRef), Container::Tensor),
        "shape_assertion" => assertion(op, cx),
        _ => {
            cx.require(BUFFERS, buffers_are_among(&output, &mut Vec::new(), &aliased), op.span, || {
                "each memref that the call gives must be in output_operand_aliases".to_owned()
            })?;
            shape_operands(op, cx)
        }
    }
}

fn layouts(op: &Op<'_>, cx: &mut Cx<'_>, output: &Type) -> Option<()> {
    if op.attr("operand_layouts").or(op.attr("result_layouts")).is_none() {
        return Some(());
    }
    let inputs = op.operands.iter().map(|operand| operand.ty.clone()).collect_vec();
    let outputs = output.tuple().unwrap_or(std::slice::from_ref(output));
    for (name, types) in [("operand_layouts", inputs.as_slice()), ("result_layouts", outputs)] {
        let at = op.attr_span(name);
        let Some(layouts) = op.attr(name).and_then(Attr::as_array) else {
            return cx.fail(LAYOUTS, at, format!("{name} is missing: layouts are given for both sides or for none"));
        };
        cx.require(LAYOUTS, layouts.len() == types.len(), at, || {
            format!("{name} has {} for {}", counted(layouts.len(), "layout"), counted(types.len(), "value"))
        })?;
        for (ty, layout) in types.iter().zip(layouts) {
            cx.require(LAYOUTS, ty.tuple().is_none(), at, || format!("{ty} is a tuple, which can have no layout"))?;
            let rank = if ty.shaped().is_some() || ty.is_unknown() { ty.rank() } else { Some(0) };
            if let Some((rank, order)) = rank.zip(layout.ints()) {
                cx.require(LAYOUTS, order.iter().copied().sorted().eq(0..rank as i64), at, || {
                    format!("the layout {order:?} does not order the {} of {ty}", counted(rank, "axis"))
                })?;
            }
        }
    }
    Some(())
}

fn config(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_typed = op.int("api_version") == Some(4) || op.case("api_version") == Some("API_VERSION_TYPED_FFI");
    let fault = match op.attr("backend_config") {
        Some(Attr::String(_)) if is_typed => "with the typed FFI, backend_config must be a dictionary",
        Some(Attr::Dictionary(_)) if !is_typed => "backend_config must be a string, unless api_version is 4",
        _ => return Some(()),
    };
    cx.fail(CONFIG, op.attr_span("backend_config"), fault)
}

fn part<'t>(ty: &'t Type, path: &[i64]) -> Option<&'t Type> {
    path.iter().try_fold(
        ty,
        |ty, index| if ty.is_unknown() { Some(ty) } else { ty.tuple()?.get(usize::try_from(*index).ok()?) },
    )
}

pub const PATHS: [&str; 2] = ["output_tuple_indices", "operand_tuple_indices"];

/// Gives the paths of the aliased outputs.
fn aliases(op: &Op<'_>, cx: &mut Cx<'_>, output: &Type) -> Option<Vec<Vec<i64>>> {
    let (at, mut outputs, mut buffers) = (op.attr_span("output_operand_aliases"), Vec::new(), Vec::new());
    for alias in op.attr("output_operand_aliases").and_then(Attr::as_array).unwrap_or_default() {
        let record = Record::new(alias, at)?;
        let (index, [output_path, operand_path]) =
            (record.number("operand_index"), PATHS.map(|name| record.list(name).values));
        let Some(operand) = usize::try_from(index).ok().and_then(|index| op.operands.get(index)) else {
            return cx.fail(
                ALIASES,
                at,
                format!("operand_index is {index}, but the call has {}", counted(op.operands.len(), "operand")),
            );
        };
        let mut part =
            |ty, path| part(ty, path).or_else(|| cx.fail(ALIASES, at, format!("{ty} has no part at {path:?}")));
        let (taken, given) = (part(&operand.ty, &operand_path)?, part(output, &output_path)?);
        cx.require(ALIASES, !taken.differs(given), at, || format!("an output of type {given} cannot alias {taken}"))?;
        if taken.container() == Some(Container::MemRef) {
            let source = (index, operand_path);
            cx.require(BUFFERS, !outputs.contains(&output_path) && !buffers.contains(&source), at, || {
                "a memref is in output_operand_aliases twice".to_owned()
            })?;
            buffers.push(source);
        }
        outputs.push(output_path);
    }
    Some(outputs)
}

fn buffers_are_among(ty: &Type, path: &mut Vec<i64>, aliased: &[Vec<i64>]) -> bool {
    let Some(members) = ty.tuple() else { return ty.container() != Some(Container::MemRef) || aliased.contains(path) };
    members.iter().zip(0..).all(|(member, index)| {
        path.push(index);
        let are_among = buffers_are_among(member, path, aliased);
        path.pop();
        are_among
    })
}

fn buffer_call(op: &Op<'_>, cx: &mut Cx<'_>, taken: Option<Container>, given: Container) -> Option<()> {
    let noun = |container| if container == Container::Tensor { "one tensor" } else { "one memref" };
    for (verb, values, wanted) in [("takes", &op.operands, taken), ("gives", &op.results, Some(given))] {
        let is_unknown = values.iter().any(|value| value.ty.is_unknown());
        let fits = values.iter().map(|value| value.ty.container()).eq(wanted.map(Some));
        cx.require(BUFFERS, fits || is_unknown, op.span, || {
            format!("this call {verb} {}", wanted.map_or("nothing", noun))
        })?;
    }
    cx.result_like(BUFFERS, 0, op.operands.first()?);
    Some(())
}

fn assertion(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    jax::learn_from_assertion(op, cx);
    let condition = op.operands.first()?;
    cx.require(ASSERTION, !contents::of(condition)?.first()?.is(0), condition.span, || {
        format!("{condition} is false for every size, so the assertion always fails")
    })
}

fn shape_operands(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let indices = op.ints("indices_of_shape_operands").filter(|indices| indices.len() == op.results.len())?;
    for (result, index) in indices.into_iter().enumerate().filter(|(result, _)| op.results[*result].ty.is_tensor()) {
        let sizes = op.operands.get(usize::try_from(index).ok()?).filter(|tensor| tensor.rank() == Some(1))?;
        results::shape(op, cx, SHAPES, result, sizes.ints()?.iter().map(|size| size.named(sizes)).collect());
    }
    Some(())
}
