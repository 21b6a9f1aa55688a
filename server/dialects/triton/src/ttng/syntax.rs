//! The custom directives of the formats.

use ir::Structure;
use ods::Element;
use reader::{Read, Reader};

/// `[%token]` or `[]`. With the brackets, the op gives a token too.
pub(super) fn token(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let mut given = None;
    if r.eat("[") {
        let taken = r.operands()?;
        r.add_to(r.target(arguments, 0)?, taken);
        r.expect("]")?;
        given = Some(Structure::default().named("ttg.async.token").into());
    }
    r.add_types(r.target(arguments, 1)?, given);
    Ok(())
}

/// `, %barrier[%predicate]`, any number of times.
pub(super) fn barriers(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    while r.eat(",") {
        let barrier = r.operand()?;
        r.expect("[")?;
        let predicate = r.operand()?;
        r.expect("]")?;
        r.add_to(r.target(arguments, 0)?, [barrier]);
        r.add_to(r.target(arguments, 1)?, [predicate]);
    }
    Ok(())
}

/// The types of the operands, which the results have too, named or not.
pub(super) fn passed_through(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let types = r.types()?;
    r.add_types(r.target(arguments, 0)?, types.clone());
    r.add_types(r.target(arguments, 1)?, types);
    Ok(())
}
