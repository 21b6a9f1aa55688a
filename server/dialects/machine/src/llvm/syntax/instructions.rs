//! Reads the instructions that have a spelling of their own.

use ir::{Attr, Scalar, Type};
use ods::{Element, Target};
use reader::{Read, Reader};
use rules::Written;

use crate::llvm::memory::DYNAMIC_INDEX;
use crate::shared::signatures::flag;

/// `inalloca %count x type {attributes} : (type) -> type`
pub fn alloca(r: &mut Reader<'_>) -> Read<()> {
    flag(r, "inalloca", "inalloca");
    let count = r.operand()?;
    r.expect("x")?;
    let start = r.here();
    let Written { ty, .. } = r.ty()?;
    r.set_attr("elem_type", Attr::Type(ty), start);
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    r.add_operands("arraySize", r.with_types(vec![count], &inputs)?)?;
    r.add_results(results);
    Ok(())
}

/// `"predicate" %a, %b {attributes} : type`
pub fn comparison(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    let Some(predicate) = r.string() else { return r.expected("a predicate, in quotes") };
    r.set_attr("predicate", Attr::Keyword(predicate.into()), start);
    let left = r.operand()?;
    r.expect(",")?;
    let right = r.operand()?;
    if r.eat("fastmath") {
        r.balanced()?;
    }
    r.attr_dict()?;
    r.expect(":")?;
    let written = r.ty()?;
    r.add_operands("lhs", [left.typed(&written)])?;
    r.add_operands("rhs", [right.typed(&written)])?;
    let result = if written.ty.is_named("llvm.vec") { Type::UNKNOWN } else { written.ty.with_element(Type::int(1)) };
    r.add_results([result.into()]);
    Ok(())
}

/// `cleanup (catch %x : type) (filter %y : type) {attributes} : type`
pub fn landing_pad(r: &mut Reader<'_>) -> Read<()> {
    flag(r, "cleanup", "cleanup");
    while r.eat("(") {
        if !r.eat("catch") && !r.eat("filter") {
            return r.expected("`catch` or `filter`");
        }
        let clause = r.operand()?;
        r.expect(":")?;
        let clause = clause.typed(&r.ty()?);
        r.add_to(Target::Operand(0), [clause]);
        r.expect(")")?;
    }
    r.attr_dict()?;
    r.expect(":")?;
    let result = r.ty()?;
    r.add_results([result]);
    Ok(())
}

/// `%i, 2`: the attribute holds the numbers, with a mark in the place of each operand.
pub fn indices(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let (start, operands, name) = (r.here(), r.target(arguments, 0)?, r.target_attr(arguments, 1)?);
    let indices = r.separated(|r| {
        if !r.at_operand() {
            return if r.at_number() { r.int().map(Scalar::Int) } else { r.expected("a number or a value") };
        }
        let operand = r.operand()?;
        r.add_to(operands, [operand]);
        Ok(Scalar::Int(DYNAMIC_INDEX))
    })?;
    r.set_attr(name, Attr::DenseArray(Type::int(32), indices.into()), start);
    Ok(())
}

/// LLVM 19's optional `overflow<nsw, nuw>`
pub fn overflow_flags(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if r.eat("overflow") {
        r.delimited("<", ">", |r| if r.eat("nsw") || r.eat("nuw") { Ok(()) } else { r.expected("`nsw` or `nuw`") })?;
    }
    Ok(())
}
