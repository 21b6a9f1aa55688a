//! Regions that stand for a call: as it is, or as each device runs it on its own part.

use std::sync::Arc;

use ir::{Attr, Dim, Shape, Symbol, SymbolKind};
use itertools::{Itertools, izip};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety, Surroundings, Value, counted};

use super::mesh::{Axis, Mesh};
use super::placement::{self, Site};
use super::sharding::{self, Sharding, members};
use super::values::note_results;
use crate::shared::flow;

rules::constraints! {
    /// The region takes the operands and returns the results.
    SIGNATURE = "sdy.named_computation/signature", Error;
    /// In the region, each size is that outside divided by the sizes of the manual axes that shard it.
    LOCAL_SHAPE = "sdy.manual_computation/local-shape", Error;
    /// Manual axes belong to the one mesh of all shardings, come before free axes, and divide the sizes that they shard.
    MANUAL_AXES = "sdy.manual_computation/manual-axes", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["named_computation"], named);
    dialect.rule(&["manual_computation"], manual);
    dialect.on_region(&["manual_computation"], |op, _, _| manual_axes(op).cloned());
}

pub fn manual_axes<'o>(op: &'o Op<'_>) -> Option<&'o Attr> {
    op.attr("manual_axes")?.field("members")
}

/// For each dimension, into how many parts the manual axes cut it.
fn cuts((sharding, mesh): &(Sharding, Mesh), manual: &[Axis]) -> Vec<i64> {
    let is_manual = |axis: &&Axis| manual.iter().any(|own| own.name == axis.name);
    sharding.dimensions.iter().map(|own| mesh.parts(own.axes.iter().filter(is_manual))).collect()
}

fn local_shape(global: &Value, cuts: Option<&[i64]>) -> Option<Shape> {
    let size = |(axis, size): (usize, &Dim)| match cuts.and_then(|cuts| cuts.get(axis)) {
        None | Some(1) => size.clone(),
        Some(parts) => size.named(global).floor_div(Dim::from(*parts).named("devices")),
    };
    Some(global.shape()?.iter().enumerate().map(size).collect())
}

/// The region has names of its own, so only numbers and named sizes mean the same inside.
pub fn pass_sizes_in(op: &Op<'_>, arguments: &mut [Value], around: &mut dyn Surroundings) -> Option<()> {
    op.name.starts_with("sdy.").then_some(())?;
    let manual = if op.name == "sdy.manual_computation" { Axis::list(manual_axes(op)?)? } else { Vec::new() };
    let is_open = |argument: &Value| argument.ty.rank().is_some() && !argument.ty.has_static_shape();
    for (index, (argument, operand)) in
        arguments.iter_mut().zip(&op.operands).enumerate().filter(|(_, (own, _))| is_open(own))
    {
        let mut parts = None;
        if !manual.is_empty() {
            let attr = members(op.attr("in_shardings")?)?.get(index)?;
            let mesh = Mesh::of(&sharding::mesh_attr(attr, |name| around.symbol(name))?)?;
            parts = Some(cuts(&(Sharding::of(attr)?, mesh), &manual));
        }
        let outside = local_shape(operand, parts.as_deref()).filter(|shape| Some(shape.len()) == argument.ty.rank())?;
        let inside = |(size, declared): (&Dim, &Option<i64>)| match declared {
            None if size.symbols().iter().all(|symbol| symbol.kind == SymbolKind::Named) => size.plain(),
            declared => Dim::from(*declared),
        };
        let shape = outside.iter().zip(argument.ty.sizes()?).map(inside).collect();
        Arc::make_mut(argument.facts.get_or_insert_default()).shape = Some(shape);
    }
    Some(())
}

/// The shape of a returned value, in terms of what lies outside. `locals` are the shapes of the region's arguments.
fn shape_outside(returned: &Value, arguments: &[Value], locals: &[Option<Shape>]) -> Option<Shape> {
    let outside = |symbol: &Symbol| match symbol.kind {
        SymbolKind::Named => None,
        SymbolKind::Axis(axis) => {
            let local = arguments.iter().zip(locals).find(|(argument, _)| argument.name == symbol.name);
            Some(local.and_then(|(_, shape)| shape.as_ref()?.get(axis as usize).cloned()).unwrap_or_default())
        }
        _ => Some(Dim::UNKNOWN),
    };
    Some(returned.shape()?.iter().map(|size| size.substitute(outside)).collect())
}

/// The region's arguments and what it returns, as many as the op has operands and results.
fn borders<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<(&'o [Value], &'o [Value])> {
    let body = op.region(0)?;
    cx.require(SIGNATURE, body.args.len() == op.operands.len(), op.span, || {
        format!("the op has {}, but its region takes {}", counted(op.operands.len(), "operand"), body.args.len())
    })?;
    let (returned, at) = flow::yielded(op, cx, SIGNATURE, body, "sdy.return")?;
    cx.require(SIGNATURE, returned.len() == op.results.len(), at, || {
        format!("the op has {}, but its region returns {}", counted(op.results.len(), "result"), returned.len())
    })?;
    Some((&body.args, returned))
}

type Checked = Vec<(Sharding, Mesh)>;

/// The shardings of the operands and of the results: none where they are left out or cannot be told.
fn shardings(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<[Checked; 2]> {
    note_results(cx, op.attr("out_shardings").and_then(members).unwrap_or_default());
    let both = [("in_shardings", &op.operands), ("out_shardings", &op.results)].map(|(name, values)| {
        let site = Site::of(op, name).filter(|_| !cx.has_findings());
        site.and_then(|site| placement::check_each(cx, site, values.iter().map(|value| &value.ty))).unwrap_or_default()
    });
    (!cx.has_findings()).then_some(both)
}

fn named(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    shardings(op, cx)?;
    let (arguments, returned) = borders(op, cx)?;
    cx.require_passes(SIGNATURE, &op.operands, op.span, arguments, "the region")?;
    let locals = op.operands.iter().map(Value::shape).collect_vec();
    for (index, value) in returned.iter().enumerate() {
        cx.result_type(SIGNATURE, index, &value.ty);
        if let Some(shape) = shape_outside(value, arguments, &locals).filter(|_| !value.ty.has_static_shape()) {
            cx.result_shape(SIGNATURE.warning(), index, shape);
        }
    }
    Some(())
}

fn manual(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [inputs, outputs] = shardings(op, cx)?;
    (inputs.len() == op.operands.len() && outputs.len() == op.results.len()).then_some(())?;
    let manual = Axis::list(manual_axes(op)?)?;
    check_manual_axes(op, cx, &manual, &inputs.iter().chain(&outputs).collect_vec())?;
    let (arguments, returned) = borders(op, cx)?;
    let parts = inputs.iter().map(|own| cuts(own, &manual)).collect_vec();
    require_local_types(op, cx, arguments, &parts)?;
    let locals = op.operands.iter().zip(&parts).map(|(operand, parts)| local_shape(operand, Some(parts))).collect_vec();
    for (index, (value, placed)) in returned.iter().zip(&outputs).enumerate().filter(|(_, (own, _))| own.ty.is_tensor())
    {
        let (parts, local) = (cuts(placed, &manual), shape_outside(value, arguments, &locals)?);
        let global = |(axis, size): (usize, &Dim)| match parts.get(axis) {
            None | Some(1) => size.clone(),
            Some(parts) => size.named(value) * Dim::from(*parts).named("devices"),
        };
        cx.result_shape(LOCAL_SHAPE, index, local.iter().enumerate().map(global)).exact();
        cx.result_element(LOCAL_SHAPE, index, value.element());
    }
    Some(())
}

fn check_manual_axes(op: &Op<'_>, cx: &mut Cx<'_>, manual: &[Axis], placed: &[&(Sharding, Mesh)]) -> Option<()> {
    let site = Site::of(op, "manual_axes")?;
    manual.iter().try_for_each(|axis| placement::require_free(cx, site, axis))?;
    let is_manual = |axis: &&Axis| manual.iter().any(|own| own.name == axis.name);
    for dimension in placed.iter().flat_map(|(sharding, _)| &sharding.dimensions) {
        if let Some(late) = dimension.axes.iter().skip_while(is_manual).find(is_manual) {
            return cx.fail(
                MANUAL_AXES,
                site.at,
                format!("in {dimension}, the manual axis {late} must come before free ones"),
            );
        }
    }
    let mut meshes = placed.iter().map(|(_, mesh)| mesh).filter(|mesh| !mesh.axes.is_empty());
    let Some(mesh) = meshes.next().filter(|_| !manual.is_empty()) else { return Some(()) };
    cx.require(MANUAL_AXES, meshes.all(|other| other.axes == mesh.axes), site.at, || {
        "the shardings of a manual computation have one mesh".to_owned()
    })?;
    let each: Vec<&[Axis]> = manual.iter().unique_by(|axis| &axis.name).map(std::slice::from_ref).collect();
    placement::check_axes(cx, site, mesh, &each)
}

fn require_local_types(op: &Op<'_>, cx: &mut Cx<'_>, arguments: &[Value], parts: &[Vec<i64>]) -> Option<()> {
    let mut wrong = Vec::new();
    for (operand, argument, parts) in izip!(&op.operands, arguments, parts).filter(|(own, ..)| own.ty.is_tensor()) {
        let sizes = operand.ty.sizes().filter(|sizes| sizes.len() == parts.len())?;
        for (axis, (size, parts)) in sizes.iter().zip(parts).enumerate() {
            cx.require(MANUAL_AXES, size.is_none_or(|size| size % parts == 0), operand.at(), || {
                format!("{parts} devices do not divide the size {} of {operand} on dimension {axis}", Dim::from(*size))
            })?;
        }
        let local = sizes.iter().zip(parts).map(|(size, parts)| size.map(|size| size / parts));
        let ty = ir::Type::tensor(local, operand.element().clone());
        wrong.extend(argument.ty.differs(&ty).then_some((operand, argument, ty)));
    }
    let Some((operand, argument, ty)) = wrong.first() else { return Some(()) };
    let message =
        format!("each device has {ty} of {operand}, which is {}, but {argument} is {}", operand.ty, argument.ty);
    let retypes = wrong.iter().map(|(_, argument, ty)| Some((argument.type_span?, ty.clone()))).collect::<Option<_>>();
    let fix = retypes.map(|retypes| Fix::retype(Safety::Safe, format!("Change {argument} to {ty}"), retypes));
    cx.report(LOCAL_SHAPE, argument.at(), message).fixes.extend(fix);
    None
}
