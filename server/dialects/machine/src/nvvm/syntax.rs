//! Reads the `mma` ops.

use ir::Attr;
use ods::AttrSyntax;
use reader::{Read, Reader, Stop};
use upstream_dialects::shared::clauses::arrow_results;

/// The keywords behind the three matrices, each with the operands that it lists.
const EXTRAS: &[(&str, &[&str])] = &[
    ("sparseMetadata", &["sparseMetadata"]),
    ("selector", &["sparsitySelector"]),
    ("scaleA", &["scaleAData", "byteIdA", "threadIdA"]),
    ("scaleB", &["scaleBData", "byteIdB", "threadIdB"]),
];

/// `A[%a, ...] B[%b, ...] C[%c, ...] extras {attributes} : (type, type, type) -> type`
pub fn product(r: &mut Reader<'_>) -> Read<()> {
    let mut matrices = Vec::new();
    for name in ["A", "B", "C"] {
        r.expect(name)?;
        matrices.push((format!("operand{name}"), r.delimited("[", "]", Reader::operand)?));
    }
    for (keyword, names) in EXTRAS {
        if r.def()?.operand_slot(names[0]).is_none() {
            continue;
        }
        r.expect(keyword)?;
        let start = r.here();
        let operands = r.delimited("[", "]", Reader::operand)?;
        if operands.len() != names.len() {
            return r.fault(r.since(start), format!("`{keyword}` lists {}", rules::counted(names.len(), "operand")));
        }
        names.iter().zip(operands).try_for_each(|(name, operand)| r.add_operands(name, [operand]))?;
    }
    settings(r)?;
    r.attr_dict()?;
    r.expect(":")?;
    let start = r.here();
    let types = r.delimited("(", ")", Reader::ty)?;
    if types.len() != matrices.len() {
        return r.fault(r.since(start), format!("there is one type for each of A, B and C, not {}", types.len()));
    }
    for ((group, registers), written) in matrices.into_iter().zip(&types) {
        r.add_operands(&group, registers.into_iter().map(|register| register.typed(written)))?;
    }
    arrow_results(r)
}

/// `shape = <...>, layout_a = row, ordered_metadata`, as LLVM 24 writes the attributes.
fn settings(r: &mut Reader<'_>) -> Read<()> {
    while let Some(key) = r.word() {
        let plain = key.replace('_', "").replace("intoverflowbehavior", "intoverflow");
        let is_meant = |name: &str| name.trim_end_matches("Behavior").eq_ignore_ascii_case(&plain);
        let attribute = r.def()?.attributes.iter().find(|attribute| is_meant(&attribute.name)).ok_or(Stop::Unknown)?;
        let has_value = r.eat("=");
        let start = r.here();
        let value = match attribute.syntax {
            _ if !has_value => Attr::Unit,
            AttrSyntax::Case(..) if r.peek_word().is_some() => r.case(attribute)?,
            _ => r.declared_attr(attribute)?,
        };
        r.set_attr(&attribute.name, value, start);
        r.eat(",");
    }
    Ok(())
}
