//! Lists, tuples and dictionaries.

use ir::{Attr, Dim, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::values::{forward, gives_integer, integer};
use super::{MEMBERS, types};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["prim.ListConstruct"], list);
    dialect.rule(&["prim.TupleConstruct"], tuple);
    dialect.rule(&["prim.DictConstruct"], |op, cx| {
        let [key, value] = types::members(&op.result()?.ty)?.into_iter().collect_array()?;
        require_members(cx, op.operands_of("keys").iter().map(|own| (own, key)), "the keys are")?;
        require_members(cx, op.operands_of("values").iter().map(|own| (own, value)), "the values are")
    });
    dialect.rule(&["prim.ListUnpack", "prim.TupleUnpack"], unpack);
    dialect.rule(&["aten.__getitem__.t", "prim.TupleIndex"], item);
    dialect.rule(&["aten.len.t"], |op, cx| {
        gives_integer(cx, 0, Dim::from(length(op.operands.first()?)? as i64));
        Some(())
    });
    dialect.rule(&["aten.add.t"], |op, cx| {
        let parts: Vec<_> = op.operands.iter().map(integers).collect::<Option<_>>()?;
        cx.result_ints(0, parts.concat());
        Some(())
    });
    dialect.rule(&["aten.slice.t"], slice);
}

/// TorchScript fills a list that it has made empty, so the length of that says nothing.
fn integers(list: &Value) -> Option<Vec<Dim>> {
    list.ints().filter(|ints| !ints.is_empty() && types::is_list_of(&list.ty, "torch.int"))
}

fn length(list: &Value) -> Option<usize> {
    integers(list).map(|ints| ints.len()).or_else(|| Some(list.members()?.len())).filter(|length| *length > 0)
}

fn require_members<'v>(cx: &mut Cx<'_>, pairs: impl Iterator<Item = (&'v Value, &'v Type)>, what: &str) -> Option<()> {
    for (value, ty) in pairs {
        cx.require(MEMBERS, types::is_subtype(&value.ty, ty) != Some(false), value.at(), || {
            format!("{value} is {}, but {what} {ty}", value.ty)
        })?;
    }
    Some(())
}

fn list(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = types::member(&op.result()?.ty)?;
    require_members(cx, op.operands.iter().map(|own| (own, member)), "the list holds")?;
    let constants = op.operands.iter().map(|own| own.constant().filter(|value| value.as_scalar().is_some()).cloned());
    match constants.collect::<Option<Vec<_>>>() {
        Some(constants) if !constants.is_empty() || member.is_named("torch.int") => {
            cx.result_constant(0, &Attr::Array(constants.into()));
        }
        _ if member.is_named("torch.int") => cx.result_ints(0, op.operands.iter().map(integer)),
        Some(_) => {}
        None => cx.result_members(0, op.operands.iter().cloned()),
    }
    Some(())
}

fn tuple(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (result, count) = (op.result()?, op.operands.len());
    let members = types::members(&result.ty)?;
    cx.require(MEMBERS, members.len() == count, result.at(), || {
        format!("the tuple has {}, but the op has {}", counted(members.len(), "member"), counted(count, "operand"))
    })?;
    require_members(cx, op.operands.iter().zip(members), "the tuple holds")?;
    cx.result_members(0, op.operands.iter().cloned());
    Some(())
}

/// Says that the nth result is one member of a list or a tuple.
fn take(op: &Op<'_>, cx: &mut Cx<'_>, members: Members<'_>, index: usize, result: usize) -> Option<()> {
    match members {
        (Some(ints), _) => gives_integer(cx, result, ints.get(index)?.clone()),
        (None, values) => forward(op, cx, result, values?.get(index)?),
    }
    Some(())
}

type Members<'m> = (Option<&'m [Dim]>, Option<&'m [Value]>);

fn unpack(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let whole = op.operands.first()?;
    let count = length(whole)?;
    cx.require(MEMBERS.warning(), count == op.results.len(), whole.span, || {
        format!("{whole} has {}, but this unpacks {}", counted(count, "member"), op.results.len())
    })?;
    let (ints, values) = (integers(whole), whole.members());
    (0..count).try_for_each(|index| take(op, cx, (ints.as_deref(), values.as_deref()), index, index))
}

fn item(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [whole, index] = op.operands.as_slice() else { return None };
    let index = integer(index).value()?;
    let index = usize::try_from(if index < 0 { index + length(whole)? as i64 } else { index }).ok()?;
    take(op, cx, (integers(whole).as_deref(), whole.members().as_deref()), index, 0)
}

fn slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [list, start, end, step] = op.operands.as_slice() else { return None };
    let ints = integers(list)?;
    let count = ints.len() as i64;
    let bound = |value: &Value, default: i64| {
        let bound = if super::values::is_none(value) { default } else { integer(value).value()? };
        Some((if bound < 0 { bound + count } else { bound }).clamp(0, count) as usize)
    };
    let step = usize::try_from(integer(step).value()?).ok().filter(|step| *step > 0)?;
    let (start, end) = (bound(start, 0)?, bound(end, count)?);
    cx.result_ints(0, ints.into_iter().take(end).skip(start).step_by(step));
    Some(())
}
