//! `torch.operator`, which stands for an op that the dialect lacks: one of ONNX, or another of PyTorch.

use reader::{Behaviour, Read, Reader, Stop};
use rules::{Cost, Cx, Op};

use super::{aten, onnx};

pub fn install(dialect: &mut Behaviour) {
    dialect.amend(&["operator"], |def| (def.format, def.elements, def.custom_syntax) = (None, None, true));
    dialect.syntax(&["operator"], syntax);
    dialect.rule(&["operator"], check);
    dialect.refit(&["operator"], |op, refit| onnx::refit(op.attr("name")?.as_str()?, op, refit));
    dialect.operand_names(&["operator"], |op, index| match op.attr("name")?.as_str()? {
        name if name.starts_with("onnx.") => onnx::operand_name(name, op, index),
        name => aten::operator_parameters(name)?.split(' ').nth(index),
    });
    dialect.cost(&["operator"], |op, producers| match op.attr("name")?.as_str()? {
        name if name.starts_with("onnx.") => onnx::cost(name, op, producers),
        name => aten::operator_macs(name, op).map(Cost::Macs),
    });
}

/// `"name"(operands) {attributes} : (types) -> types regions`. One that no rule knows stays unchecked.
fn syntax(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    let Some(name) = r.string() else { return r.expected("the name of an op, in quotes") };
    if !onnx::knows(name) && aten::operator_parameters(name).is_none() {
        return Err(Stop::Unknown);
    }
    r.set_attr("name", ir::Attr::String(name.into()), start);
    let operands = r.delimited("(", ")", Reader::operand)?;
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    r.add_operands("operands", r.with_types(operands, &inputs)?)?;
    r.add_results(results);
    if r.at_braces() {
        r.separated(|r| r.region(Vec::new()))?;
    }
    Ok(())
}

fn check(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let name = op.attr("name")?.as_str()?;
    if name.starts_with("onnx.") { onnx::check(name, op, cx) } else { aten::check_operator(name, op, cx) }
}
