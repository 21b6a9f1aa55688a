//! ONNX as IREE imports it. Each `torch.operator "onnx.*"` is checked as the op of the onnx dialect that it stands for.

use std::sync::{Arc, LazyLock};

use ir::{Attr, Container, Elements, Shape, Signedness, Structure, Type, TypeKind};
use ods::{Arity, ValueDef};
use onnx_dialects::onnx;
use reader::Registry;
use rules::{Cost, Cx, NamedAttr, Op, OpEntry, Producers, Refit, Value, broadcast_sizes};

use super::{dtype, types};

static ONNX: LazyLock<Registry> = LazyLock::new(|| Registry::new(&[onnx::DIALECT]));

const BROADCASTING: &str =
    "Add Sub Mul Div Pow Mod And Or Xor Equal Less LessOrEqual Greater GreaterOrEqual Where Max Min Sum Mean";

const OPSET: &str = "torch.onnx_meta.opset_version";

/// What a function tells the ops in it: its opset.
pub fn note_opset(function: &Op<'_>) -> Option<Attr> {
    Some(Attr::Dictionary([(OPSET.into(), function.attr(OPSET)?.clone())].into()))
}

pub(super) fn knows(name: &str) -> bool {
    name.starts_with("onnx.") && ONNX.op(name).is_some()
}

pub(super) fn check(name: &str, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let of_function = cx.parents_from(1).filter_map(|parent| parent.note.as_ref()?.field(OPSET)?.as_int()).last();
    let opset = op.int(OPSET).or(of_function);
    let mut translated = in_version(name, op, opset)?;
    if BROADCASTING.split(' ').any(|own| name.strip_prefix("onnx.") == Some(own)) {
        share_dynamic_sizes(&mut translated.operands);
    }
    cx.check_as(&translated, dtype_of);
    Some(())
}

/// The importer drops the names that tell which dynamic sizes are equal. But torch-mlir stretches only a static 1, so two
/// dynamic sizes that meet in a broadcast are one. It goes by what the operand with the most long axes calls it.
fn share_dynamic_sizes(operands: &mut [Value]) -> Option<()> {
    let long_axes = |shape: &Shape| shape.iter().filter(|size| !size.is(1)).count();
    let leader = operands.iter().rev().filter_map(Value::shape).max_by_key(long_axes)?;
    for facts in operands.iter_mut().filter_map(|operand| operand.facts.as_mut()) {
        let Some(mut shape) = facts.shape.clone() else { continue };
        for (own, leading) in shape.iter_mut().rev().zip(leader.iter().rev()) {
            if own.is_symbolic()
                && leading.is_symbolic()
                && broadcast_sizes(own, leading).is_some_and(|size| size.is_unknown())
            {
                own.clone_from(leading);
            }
        }
        Arc::make_mut(facts).shape = Some(shape);
    }
    Some(())
}

pub(super) fn cost(name: &str, op: &Op<'_>, producers: &dyn Producers) -> Option<Cost> {
    match ONNX.op(name)?.cost {
        Some(_) => in_version(name, op, None)?.cost(producers),
        None if op.regions.is_empty() => Some(Cost::Macs(0.into())),
        None => Some(Cost::Repeats(1.into())),
    }
}

pub(super) fn operand_name(name: &str, op: &Op<'_>, index: usize) -> Option<&'static str> {
    let version = in_version(name, op, None)?;
    let slot = usize::from(version.operands.get(index)?.slot);
    Some(&ONNX.op(version.name)?.forms.first()?.def.operands.get(slot)?.name)
}

pub(super) fn refit(name: &str, op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    ONNX.refit_of(name)?(&in_version(name, op, None)?, refit)
}

fn in_version<'a>(name: &str, op: &Op<'a>, opset: Option<i64>) -> Option<Op<'a>> {
    onnx::versions::candidates(name, opset, op.results.len()).find_map(|name| translated(op, ONNX.op(&name)?))
}

/// The op as onnx-mlir would have it. `None` where it does not have the parts of this version.
fn translated<'a>(op: &Op<'a>, entry: &'static OpEntry) -> Option<Op<'a>> {
    let form = entry.forms.first()?;
    let attrs: Vec<_> = op.attrs.iter().filter_map(attribute).collect();
    let is_given = |name: &str| attrs.iter().any(|attr| attr.name == name);
    let lacks_attribute = form.def.attributes.iter().any(|attribute| !attribute.optional && !is_given(&attribute.name));
    // Later versions turned attributes into operands.
    let has_older_attribute = form.def.operands.iter().any(|operand| is_given(&operand.name));
    if lacks_attribute || has_older_attribute {
        return None;
    }
    let mut regions = op.regions.clone();
    for region in &mut regions {
        let passed = region.exits.iter_mut().flat_map(|exit| exit.operands.iter_mut().flatten());
        region.args.iter_mut().chain(passed).for_each(|value| *value = builtin_value(value));
    }
    (regions.len() == form.def.regions.len()).then_some(())?;
    Some(Op {
        name: &entry.name,
        span: op.attr_span("name"),
        head: op.head,
        is_generic: true,
        has_slots: true,
        entry: Some(entry),
        form: Some(form),
        operands: in_slots(op, &op.operands, &form.def.operands)?,
        results: in_slots(op, &op.results, &form.def.results)?,
        attrs,
        regions,
        ..Op::default()
    })
}

/// Optional values at the end may be left out, which onnx-mlir writes as `none`.
fn in_slots(op: &Op<'_>, values: &[Value], defs: &[ValueDef]) -> Option<Vec<Value>> {
    let last = defs.len().saturating_sub(1);
    let is_variadic = defs.last().is_some_and(|def| def.arity == Arity::Variadic);
    (is_variadic || values.len() <= defs.len()).then_some(())?;
    let absent = Value { ty: TypeKind::None.into(), span: op.attr_span("name"), ..Value::default() };
    let count = values.len().max(defs.len() - usize::from(is_variadic));
    let slotted = (0..count).map(|index| {
        let (slot, value) = (index.min(last), values.get(index).map_or_else(|| absent.clone(), builtin_value));
        let is_missing = value.ty.is_none() && defs[slot].predicate.holds(ods::Subject::Type(&value.ty)) == Some(false);
        (!is_missing).then(|| Value { slot: slot as u16, ..value })
    });
    slotted.collect()
}

fn attribute(attr: &NamedAttr) -> Option<NamedAttr> {
    let name = attr.name.strip_prefix("torch.onnx.")?;
    let value = match &attr.value {
        Attr::Int(..) if name == "to" => Attr::Type(onnx::data_type(attr.value.as_int()?).unwrap_or_default()),
        Attr::Elements(elements) => {
            let ty = elements.ty.with_element(signless(elements.ty.element()));
            Attr::Elements(Elements { ty, ..elements.inlined() }.into())
        }
        other => other.clone(),
    };
    Some(NamedAttr { name: name.into(), value, ..attr.clone() })
}

fn builtin_value(value: &Value) -> Value {
    let ty = match value.ty.shaped() {
        Some(shaped) => Type::shaped_of(Container::Tensor, shaped.sizes.clone(), signless(value.element())),
        None => builtin_type(&value.ty),
    };
    let mut builtin = Value { ty, ..value.clone() };
    if value.facts.as_ref().is_some_and(|facts| facts.refined.is_some()) {
        builtin.facts.iter_mut().for_each(|facts| Arc::make_mut(facts).refined = None);
    }
    builtin
}

fn builtin_type(ty: &Type) -> Type {
    let holder = |name: &str| {
        let member = types::member(ty).map(builtin_type).unwrap_or_default();
        Structure::from([("member", Attr::Type(member))]).named(name)
    };
    match (ty.shaped(), ty.dialect_name()) {
        (Some(shaped), _) => Type::shaped_of(Container::Tensor, shaped.sizes.clone(), signless(&shaped.element)),
        (_, Some("torch.none")) => TypeKind::None.into(),
        (_, Some("torch.list")) => holder("onnx.Seq"),
        (_, Some("torch.optional")) => holder("onnx.Opt"),
        _ => Type::UNKNOWN,
    }
}

/// onnx-mlir has no signed integers, and nothing for a quantized dtype.
fn signless(dtype: &Type) -> Type {
    match dtype.kind() {
        TypeKind::Integer { width, signedness: Signedness::Signed } => Type::int(*width),
        _ if dtype.is_named("torch.str") => onnx::string_type(),
        _ if dtype.is_foreign() => Type::UNKNOWN,
        _ => dtype.clone(),
    }
}

fn dtype_of(element: &Type) -> Type {
    match element.dialect_name() {
        Some("onnx.String") => Structure::default().named("torch.str"),
        Some(_) => Type::UNKNOWN,
        None => dtype::from_builtin(element),
    }
}
