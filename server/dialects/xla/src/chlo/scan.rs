//! A loop over one axis that carries values along and stacks what each round gives.

use ir::{Attr, Dim, Shape, Type};
use ods::Target;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, counted};

use crate::stablehlo::{bounds, lists, results, types};

rules::constraints! {
    /// `dimension` is an axis of all inputs and outputs, of which there is at least one, and they have one size on it.
    AXIS = "chlo.scan/dimension", Error;
    /// The region takes each input without the scanned axis, and then each carried value.
    ARGUMENTS = "chlo.scan/arguments", Error;
    /// The results are what the region returns: the outputs stacked along the scanned axis, then the carried values.
    RESULTS = "chlo.scan/results", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["scan"], syntax);
    dialect.rule(&["scan"], scan);
}

/// `(%inputs) inits (%carried) dimension=0 attributes {...} { body } : (types) -> (types)`
fn syntax(r: &mut Reader<'_>) -> Read<()> {
    let inputs = r.delimited("(", ")", Reader::operand)?;
    r.expect("inits")?;
    let carried = r.delimited("(", ")", Reader::operand)?;
    let carried_count = carried.len();
    r.add_operands("inputs", inputs)?;
    r.add_operands("inits", carried)?;
    r.expect("dimension")?;
    r.expect("=")?;
    let start = r.here();
    let axis = r.int()?;
    r.set_attr("dimension", Attr::i64(axis), start);
    r.attr_dict_with_keyword()?;
    r.region(Vec::new())?;
    r.expect(":")?;
    let (operand_types, mut outputs) = r.function_type()?;
    let carries = outputs.split_off(outputs.len().saturating_sub(carried_count));
    r.add_types(Target::Operands, operand_types);
    r.add_types(Target::Result(0), outputs);
    r.add_types(Target::Result(1), carries);
    Ok(())
}

fn scan(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, carried, at) = (op.operands_of("inputs"), op.operands_of("inits"), op.attr_span("dimension"));
    cx.require(AXIS, !inputs.is_empty() || !op.results_of("outputs").is_empty(), op.span, || {
        "a scan needs an input or an output".to_owned()
    })?;
    let (mut length, mut taken) = (Dim::from(op.int("scan_dim_size")), Vec::<Type>::new());
    for input in inputs {
        let axis = lists::axis(op, cx, AXIS, "dimension", input)?;
        length = cx.same_size(AXIS, &length, &input.dim(axis), input.at(), || "the lengths of the scan".to_owned())?;
        let mut sizes = ir::Sizes::from(input.ty.sizes()?);
        sizes.remove(axis);
        taken.push(Type::tensor(sizes, input.element().clone()));
    }
    taken.extend(carried.iter().map(|value| value.ty.clone()));
    types::require_arguments(cx, ARGUMENTS, op.region(0)?, &taken, types::incompatible)?;
    cx.require(RESULTS, op.results.len() >= carried.len(), op.span, || {
        format!("the scan carries {}, but has {}", counted(carried.len(), "value"), counted(op.results.len(), "result"))
    })?;
    for (index, value) in types::returned(cx, RESULTS, op.region(0)?, op.results.len())??.iter().enumerate() {
        // Sizes within the region may change from round to round.
        let mut shape: Shape = value.ty.shape()?;
        if index < op.results.len() - carried.len() {
            let axis = crate::shared::axes::axis(cx, AXIS, op.int("dimension")?, shape.len() + 1, at, "dimension")?;
            shape.insert(axis, length.named("length"));
        }
        cx.result_element(RESULTS.warning(), index, value.element());
        // The verifier does not look at bounds.
        results::shape(op, cx, RESULTS.error_if(bounds::of(&op.results[index].ty).is_none()), index, shape);
    }
    Some(())
}
