//! The custom directives of the formats, and the ops whose syntax has no format.

mod attributes;
mod regions;
mod signatures;

use reader::{Behaviour, Read, Reader};
use rules::Written;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.directive("SameOperandsAndResultType", signatures::one_for_all);
    dialect.directive("VariadicSameOperandsAndResultType", signatures::one_for_all);
    dialect.directive("ComplexOpType", signatures::complex);
    dialect.directive("PairwiseOpType", signatures::pairwise);
    dialect.directive("SelectOpType", signatures::select);
    dialect.directive("TupleOpType", signatures::tuple);
    dialect.directive("ConvolutionDimensions", attributes::convolution_layout);
    dialect.directive("CustomCallTarget", attributes::call_target);
    dialect.directive("DotDimensionNumbers", attributes::dot_axes);
    dialect.directive("ExponentMantissa", attributes::float_format);
    dialect.directive("PrecisionConfig", attributes::precision_and_algorithm);
    dialect.directive("PrecisionConfigAndAlgorithm", attributes::precision_and_algorithm);
    dialect.directive("SliceRanges", attributes::slice_ranges);
    dialect.directive("WindowAttributes", attributes::window);
    dialect.directive("VariadicOperandWithAttribute", leading_operands);
    dialect.syntax(&["constant"], constant);
    dialect.syntax(&["reduce"], regions::reduce);
    dialect.syntax(&["while"], regions::while_loop);
}

/// `%a, %b,`
fn leading_operands(r: &mut Reader<'_>, arguments: &[ods::Element]) -> Read<()> {
    while r.at_operand() {
        let operand = r.operand()?;
        r.add_to(r.target(arguments, 0)?, [operand]);
        r.expect(",")?;
    }
    Ok(())
}

/// `{attrs} dense<...> : type`, or what follows the name in the generic form where the result is quantized.
fn constant(r: &mut Reader<'_>) -> Read<()> {
    if r.eat("(") {
        r.expect(")")?;
        r.prop_dict()?;
        return trailing_signature(r);
    }
    r.attr_dict()?;
    let start = r.here();
    let value = r.attr()?;
    r.add_results([Written { ty: value.ty().cloned().unwrap_or_default(), span: r.attr_type_span() }]);
    r.set_attr("value", value, start);
    Ok(())
}

/// `{attrs} : (operands) -> results`
pub fn trailing_signature(r: &mut Reader<'_>) -> Read<()> {
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    r.add_types(ods::Target::Operands, inputs);
    r.add_results(results);
    Ok(())
}
