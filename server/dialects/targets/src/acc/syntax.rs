//! The clauses of OpenACC. The device types that they name are read, and not kept.

use ir::Attr;
use ods::Element;
use reader::{Behaviour, Read, Reader};
use rules::Value;

use crate::shared::syntax::{
    add_to_argument, attribute, loop_operands, one_of, symbol_reference, type_attribute, typed_operand, typed_operands,
};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.directive("Var", variable);
    dialect.directive("VarPtrType", variable_type);
    dialect.directive("AccVar", device_variable);
    dialect.directive("RecipeSym", |r, _| attribute(r, "recipe", symbol_reference));
    dialect.directive("DeviceTypeOperands", |r, arguments| for_devices(r, arguments, single));
    dialect.directive("NumGangs", |r, arguments| for_devices(r, arguments, braced));
    dialect.directive("DeviceTypeOperandsWithSegment", |r, arguments| for_devices(r, arguments, braced));
    dialect.directive("DeviceTypeOperandsWithKeywordOnly", |r, arguments| optional_for_devices(r, arguments, single));
    dialect.directive("WaitClause", |r, arguments| optional_for_devices(r, arguments, queues));
    dialect.directive("GangClause", |r, arguments| optional_for_devices(r, arguments, gangs));
    dialect.directive("RoutineGangClause", |r, arguments| optional_for_devices(r, arguments, gang_dimension));
    dialect.directive("DeviceTypeArrayAttr", |r, arguments| optional_for_devices(r, arguments, |r| r.expected("`[`")));
    dialect.directive("BindName", |r, arguments| for_devices(r, arguments, |r| r.attr().map(|_| Vec::new())));
    dialect.directive("OperandWithKeywordOnly", optional_operands);
    dialect.directive("OperandsWithKeywordOnly", optional_operands);
    dialect.directive("CombinedConstructsLoop", |r, _| {
        attribute(r, "combined", |r| {
            Ok(Attr::Keyword(format!("{}_loop", one_of(r, &["kernels", "parallel", "serial"])?).into()))
        })
    });
    dialect.directive("LoopControl", loop_control);
}

/// `varPtr(%x`
fn variable(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    one_of(r, &["varPtr", "var"])?;
    r.expect("(")?;
    let value = r.operand()?;
    add_to_argument(r, arguments, 0, vec![value])
}

/// `type) varType(type)`
fn variable_type(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let ty = r.ty()?;
    r.add_types(r.target(arguments, 0)?, [ty]);
    r.expect(")")?;
    if !r.eat("varType") {
        // Only the type's own dialect knows what it points to.
        r.set_attr("varType", Attr::Opaque, r.behind());
        return Ok(());
    }
    r.expect("(")?;
    type_attribute(r, "varType")?;
    r.expect(")")
}

/// `accPtr(%x : type)`
fn device_variable(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    one_of(r, &["accPtr", "accVar"])?;
    r.expect("(")?;
    let value = typed_operand(r)?;
    add_to_argument(r, arguments, 0, vec![value])?;
    r.expect(")")
}

/// What a clause says for one type of device.
type Entry = fn(&mut Reader<'_>) -> Read<Vec<Value>>;

fn single(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    Ok(vec![typed_operand(r)?])
}

fn braced(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    r.delimited("{", "}", typed_operand)
}

/// `{devnum: %a : type, %b : type}`
fn queues(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    r.delimited("{", "}", |r| {
        if r.eat("devnum") {
            r.expect(":")?;
        }
        typed_operand(r)
    })
}

/// `{num=%a : type, static=%b : type}`
fn gangs(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    r.delimited("{", "}", |r| {
        one_of(r, &["num", "dim", "static"])?;
        r.expect("=")?;
        typed_operand(r)
    })
}

fn gang_dimension(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    r.expect("dim")?;
    r.expect(":")?;
    r.attr().map(|_| Vec::new())
}

/// `entry [#acc.device_type<nvidia>], entry`
fn for_devices(r: &mut Reader<'_>, arguments: &[Element], entry: Entry) -> Read<()> {
    let entries = r.separated(|r| {
        let values = entry(r)?;
        if r.at("[") {
            r.attr()?;
        }
        Ok(values)
    })?;
    add_to_argument(r, arguments, 0, entries.concat())
}

/// Nothing, or `([device types without an entry], entries)`.
fn optional_for_devices(r: &mut Reader<'_>, arguments: &[Element], entry: Entry) -> Read<()> {
    if !r.eat("(") {
        return Ok(());
    }
    let has_entries = !r.at("[") || r.attr().map(|_| r.eat(",") || !r.at(")"))?;
    if has_entries {
        for_devices(r, arguments, entry)?;
    }
    r.expect(")")
}

/// Nothing, which sets the flag that is the last argument, or `(%a, %b : type, type)`.
fn optional_operands(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    if !r.eat("(") {
        r.set_attr(r.target_attr(arguments, 2)?, Attr::Unit, r.behind());
        return Ok(());
    }
    let values = typed_operands(r)?;
    add_to_argument(r, arguments, 0, values)?;
    r.expect(")")
}

/// `control(%i : type) = (%lower : type) to (%upper : type) step (%step : type) { body }`
fn loop_control(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if !r.eat("control") {
        return r.region(Vec::new());
    }
    let variables = r.delimited("(", ")", |r| Ok(r.argument()?.0))?;
    for (keyword, group) in [("=", "lowerbound"), ("to", "upperbound"), ("step", "step")] {
        r.expect(keyword)?;
        r.expect("(")?;
        let values = loop_operands(r, variables.len())?;
        r.expect(":")?;
        let types = r.types()?;
        r.add_operands(group, r.with_types(values, &types)?)?;
        r.expect(")")?;
    }
    r.region(variables)
}
