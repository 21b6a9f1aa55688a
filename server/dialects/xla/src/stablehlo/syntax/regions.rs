//! The ops whose syntax names the arguments of their regions.

use ir::Attr;
use reader::{Read, Reader};

use super::trailing_signature;

/// `(%x init: %zero), ... applies stablehlo.add across dimensions = [1] : type`, or in the place of `applies`, at the
/// end, `reducer(%a: type, %b: type) ... { body }`.
pub(super) fn reduce(r: &mut Reader<'_>) -> Read<()> {
    let pairs = r.separated(|r| {
        r.expect("(")?;
        let input = r.operand()?;
        r.expect("init")?;
        r.expect(":")?;
        let initial = r.operand()?;
        r.expect(")").map(|()| (input, initial))
    })?;
    let (inputs, initials): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    r.add_operands("inputs", inputs)?;
    r.add_operands("init_values", initials)?;

    let is_compact = r.eat("applies");
    if is_compact {
        let start = r.here();
        let Some(name) = r.word().or_else(|| r.string()) else { return r.expected("the name of an op") };
        r.set_attr("applies", Attr::Keyword(name.into()), start);
    }
    ["across", "dimensions", "="].into_iter().try_for_each(|token| r.expect(token))?;
    let start = r.here();
    let axes = r.int_list()?;
    r.set_attr("dimensions", Attr::i64_array(axes), start);
    trailing_signature(r)?;
    if is_compact {
        r.implied_region();
        return Ok(());
    }

    r.expect("reducer")?;
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    while r.eat("(") {
        firsts.push(r.argument()?.0);
        r.expect(",")?;
        seconds.push(r.argument()?.0);
        r.expect(")")?;
    }
    firsts.append(&mut seconds);
    r.region(firsts)
}

/// `(%argument = %initial, ...) : types attributes {...} cond { ... } do { ... }`
pub(super) fn while_loop(r: &mut Reader<'_>) -> Read<()> {
    let (arguments, operands) = r.assignments()?;
    let types = if operands.is_empty() { Vec::new() } else { r.expect(":").and_then(|()| r.types())? };
    r.add_operands("operand", r.with_types(operands, &types)?)?;
    let arguments = r.with_types(arguments, &types)?;
    r.add_results(types);
    r.attr_dict_with_keyword()?;
    r.expect("cond")?;
    r.region(arguments.clone())?;
    r.expect("do")?;
    r.region(arguments)
}
