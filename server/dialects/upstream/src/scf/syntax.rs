use ir::{Attr, Type};
use ods::Element;
use reader::{Behaviour, Read, Reader};
use rules::{Value, Written, counted};

use crate::shared::index_list;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.syntax(&["for"], for_loop);
    dialect.syntax(&["forall"], forall);
    dialect.syntax(&["forall.in_parallel"], |r| r.region(Vec::new()).and_then(|()| r.attr_dict()));
    dialect.syntax(&["parallel"], parallel);
    dialect.syntax(&["while"], while_loop);
    dialect.syntax(&["if"], if_else);
    dialect.syntax(&["execute_region"], execute_region);
    dialect.directive("SwitchCases", switch_cases);
}

/// An optional `-> types`, as the op's results.
pub fn results(r: &mut Reader<'_>) -> Read<Vec<Written>> {
    let types = if r.eat("->") { r.result_types()? } else { Vec::new() };
    r.add_results(types.clone());
    Ok(types)
}

/// An optional `keyword(%argument = %operand, ...) -> types`. Returns the arguments.
pub fn carried(r: &mut Reader<'_>, keyword: &str, operands: &str) -> Read<Vec<Value>> {
    if !r.eat(keyword) {
        r.add_results([]);
        return Ok(Vec::new());
    }
    let (args, inits) = r.assignments()?;
    if !r.at("->") && !inits.is_empty() {
        return r.expected("`->`");
    }
    let types = results(r)?;
    r.add_operands(operands, r.with_types(inits, &types)?)?;
    r.with_types(args, &types)
}

/// `-> types { then } else { otherwise } {attributes}`
pub fn branches(r: &mut Reader<'_>) -> Read<()> {
    results(r)?;
    r.region(Vec::new())?;
    if r.eat("else") {
        r.region(Vec::new())?;
    }
    r.attr_dict()
}

pub fn index(r: &mut Reader<'_>) -> Read<Value> {
    Ok(r.operand()?.typed(&Type::index().into()))
}

/// The variable of a loop, which may have a location.
pub fn variable(r: &mut Reader<'_>) -> Read<Value> {
    let variable = index(r)?;
    r.optional_location().map(|()| variable)
}

fn flag(r: &mut Reader<'_>, keyword: &str, attribute: &str) {
    let start = r.here();
    if r.eat(keyword) {
        r.set_attr(attribute, Attr::Unit, start);
    }
}

/// Reads a list that has one entry for each of a loop's variables, and returns what `list` does.
pub fn for_each_variable(
    r: &mut Reader<'_>,
    variables: usize,
    list: impl FnOnce(&mut Reader<'_>) -> Read<usize>,
) -> Read<()> {
    let start = r.here();
    match list(r)? {
        count if count == variables => Ok(()),
        count => {
            r.fault(r.since(start), format!("the loop has {}, but this lists {count}", counted(variables, "variable")))
        }
    }
}

/// `unsigned %i = %lower to %upper step %step iter_args(...) -> types : type { body }`
fn for_loop(r: &mut Reader<'_>) -> Read<()> {
    flag(r, "unsigned", "unsignedCmp");
    let variable = variable(r)?;
    let mut bounds = Vec::new();
    for (token, name) in [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")] {
        r.expect(token)?;
        bounds.push((name, r.operand()?));
    }
    let mut args = carried(r, "iter_args", "initArgs")?;
    let ty = if r.eat(":") { r.ty()? } else { Type::index().into() };
    for (name, bound) in bounds {
        r.add_operands(name, [bound.typed(&ty)])?;
    }
    args.insert(0, variable.typed(&ty));
    r.region(args)?;
    r.attr_dict()
}

/// `(%i, ...) in (upper)` or `= (lower) to (upper) step (steps)`, then `shared_outs(...) -> types { body }`
fn forall(r: &mut Reader<'_>) -> Read<()> {
    let mut args = r.delimited("(", ")", variable)?;
    let count = args.len();
    let list = |r: &mut Reader<'_>, operands: &str, attribute: &str| {
        for_each_variable(r, count, |r| index_list::read(r, ["(", ")"], operands, attribute))
    };
    if r.eat("in") {
        r.set_attr("staticLowerBound", Attr::i64_array(vec![0; count]), r.behind());
        r.set_attr("staticStep", Attr::i64_array(vec![1; count]), r.behind());
        list(r, "dynamicUpperBound", "staticUpperBound")?;
    } else if r.eat("=") {
        list(r, "dynamicLowerBound", "staticLowerBound")?;
        r.expect("to")?;
        list(r, "dynamicUpperBound", "staticUpperBound")?;
        r.expect("step")?;
        list(r, "dynamicStep", "staticStep")?;
    } else {
        return r.expected("`in` or `=`");
    }
    args.extend(carried(r, "shared_outs", "outputs")?);
    r.region(args)?;
    r.attr_dict()
}

/// `unsigned (%i, ...) = (lower) to (upper) step (steps) init (values) -> types { body }`
fn parallel(r: &mut Reader<'_>) -> Read<()> {
    flag(r, "unsigned", "unsignedCmp");
    let args = r.delimited("(", ")", variable)?;
    for (token, name) in [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")] {
        r.expect(token)?;
        for_each_variable(r, args.len(), |r| {
            let bounds = r.delimited("(", ")", index)?;
            let count = bounds.len();
            r.add_operands(name, bounds).map(|()| count)
        })?;
    }
    let inits = if r.eat("init") { r.delimited("(", ")", Reader::operand)? } else { Vec::new() };
    let types = results(r)?;
    r.add_operands("initVals", r.with_types(inits, &types)?)?;
    r.region(args)?;
    r.attr_dict()
}

/// `(%argument = %operand, ...) : (types) -> types { before } do { after } attributes {...}`
fn while_loop(r: &mut Reader<'_>) -> Read<()> {
    let (args, inits) = if r.at("(") { r.assignments()? } else { Default::default() };
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    r.add_operands("inits", r.with_types(inits, &inputs)?)?;
    r.add_results(results);
    r.region(r.with_types(args, &inputs)?)?;
    r.expect("do")?;
    r.region(Vec::new())?;
    r.attr_dict_with_keyword()
}

fn if_else(r: &mut Reader<'_>) -> Read<()> {
    let condition = r.operand()?;
    r.add_operands("condition", [condition])?;
    branches(r)
}

/// `-> types no_inline { body }`
fn execute_region(r: &mut Reader<'_>) -> Read<()> {
    results(r)?;
    flag(r, "no_inline", "no_inline");
    r.region(Vec::new())?;
    r.attr_dict()
}

/// Any number of `case 2 { body }`
pub fn switch_cases(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let mut cases = Vec::new();
    while r.eat("case") {
        cases.push(r.int()?);
        r.region_in(1, Vec::new())?;
    }
    r.set_attr("cases", Attr::i64_array(cases), r.behind());
    Ok(())
}
