//! Pieces of syntax that the ops of several dialects have.

use reader::{Read, Reader};
use rules::Value;

/// An optional `-> type` or `-> (types)`, as the op's results.
pub fn arrow_results(r: &mut Reader<'_>) -> Read<()> {
    let results = if r.eat("->") { r.result_types()? } else { Vec::new() };
    r.add_results(results);
    Ok(())
}

/// `%value[%i, %j]`
pub fn indexed(r: &mut Reader<'_>) -> Read<(Value, Vec<Value>)> {
    Ok((r.operand()?, r.delimited("[", "]", Reader::operand)?))
}
