//! The custom forms of EmitC.

use ir::Type;
use itertools::Itertools;
use ods::Element;
use reader::{Behaviour, Read, Reader};
use rules::Written;
use upstream_dialects::{func, scf};

use super::types::ARRAY;
use crate::shared::syntax::{attribute, flag, one_of, symbol_definition, type_attribute};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.directive("EmitCFieldOpTypeAndInitialValue", type_and_value);
    dialect.directive("EmitCGlobalOpTypeAndInitialValue", type_and_value);
    dialect.directive("SwitchCases", scf::syntax::switch_cases);
    dialect.syntax(&["class"], record);
    dialect.syntax(&["do"], do_while);
    dialect.syntax(&["expression"], expression);
    dialect.syntax(&["for"], counted_loop);
    dialect.syntax(&["func"], func::syntax::function);
    dialect.syntax(&["if"], if_else);
    dialect.syntax(&["include"], include);
}

/// `type = value`. The value of an array is written as that of a tensor.
fn type_and_value(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let ty = type_attribute(r, "type")?;
    let given = match ty.sizes().filter(|_| ty.is_named(ARRAY)) {
        Some(sizes) => Type::tensor(sizes.iter().copied(), ty.element().clone()),
        None => ty,
    };
    if r.eat("=") { attribute(r, "initial_value", |r| r.attr_of_type(Some(&given))) } else { Ok(()) }
}

/// `struct final @name { fields }`, as the next release has it.
fn record(r: &mut Reader<'_>) -> Read<()> {
    one_of(r, &["class", "struct", "union"])?;
    flag(r, "final", "final_specifier");
    symbol_definition(r)?;
    r.attr_dict_with_keyword()?;
    r.region(Vec::new())
}

fn do_while(r: &mut Reader<'_>) -> Read<()> {
    r.region(Vec::new())?;
    r.expect("while")?;
    r.region(Vec::new())?;
    r.attr_dict_with_keyword()
}

/// `%a, %b noinline : (inputs) -> result { body }`. The body names its arguments as the operands.
fn expression(r: &mut Reader<'_>) -> Read<()> {
    let operands = r.operands()?;
    flag(r, "noinline", "do_not_inline");
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    let operands = r.with_types(operands, &inputs)?;
    let has_repeats = !operands.iter().map(|operand| &operand.name).all_unique();
    if operands.iter().any(|operand| operand.number.is_some()) {
        return Err(reader::Stop::Unknown);
    }
    // With an operand given twice, the next release writes a label.
    let arguments = if has_repeats { Vec::new() } else { operands.clone() };
    r.add_operands("defs", operands)?;
    r.add_results(results);
    r.region(arguments)
}

/// `%i = %lower to %upper step %step : type { body }`
fn counted_loop(r: &mut Reader<'_>) -> Read<()> {
    let (variable, mut bounds) = (r.operand()?, Vec::new());
    r.optional_location()?;
    for keyword in ["=", "to", "step"] {
        r.expect(keyword)?;
        bounds.push(r.operand()?);
    }
    let ty = if r.eat(":") { r.ty()? } else { Written::from(Type::index()) };
    r.add_to(ods::Target::Operands, bounds.into_iter().map(|bound| bound.typed(&ty)));
    r.region(vec![variable.typed(&ty)])?;
    r.attr_dict()
}

fn if_else(r: &mut Reader<'_>) -> Read<()> {
    let condition = r.operand()?;
    r.add_operands("condition", [condition])?;
    r.region(Vec::new())?;
    if r.eat("else") {
        r.region(Vec::new())?;
    }
    r.attr_dict()
}

/// `"name.h"` or `<"name.h">`
fn include(r: &mut Reader<'_>) -> Read<()> {
    flag(r, "<", "is_standard_include");
    attribute(r, "include", Reader::attr)?;
    if r.op().written("is_standard_include").is_some() { r.expect(">") } else { Ok(()) }
}
