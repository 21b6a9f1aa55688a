//! The fields that each attribute of the form `#stablehlo.name<key = value, ...>` takes.

use ir::Attr;
use reader::Behaviour;
use rules::Constraint;

use super::records::{CONSTRAINTS, FIELDS, field_fault};
use super::{custom_call, dot, gather_scatter, layouts};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.attribute_fault(fault);
}

fn fault(attr: &Attr) -> Option<(Constraint, String)> {
    let Attr::Dialect(record) = attr else { return None };
    let fault = match record.name.strip_prefix("stablehlo.")? {
        "gather" => field_fault(record, &gather_scatter::GATHER_FIELDS, &["index_vector_dim"]),
        "scatter" => field_fault(record, &gather_scatter::SCATTER_FIELDS, &["index_vector_dim"]),
        "dot" => field_fault(record, &dot::FIELDS, &[]),
        "output_operand_alias" => field_fault(record, &custom_call::PATHS, &["operand_index"]),
        "channel_handle" => {
            field_fault(record, &[], &["handle", "type"]).or_else(|| missing(attr, &["handle", "type"]))
        }
        "dot_algorithm" => missing(attr, &dot::ALGORITHM_FIELDS),
        "replica_group_mesh_axes" => missing(attr, &["mesh", "axes"]).or_else(|| mesh_fault(attr)),
        "conv" => return layouts::fault(record),
        _ => None,
    };
    fault.map(|message| (FIELDS, message))
}

fn missing(attr: &Attr, keys: &[&str]) -> Option<String> {
    keys.iter().find(|key| attr.field(key).is_none()).map(|key| format!("expected `{key} = ...`"))
}

fn mesh_fault(groups: &Attr) -> Option<String> {
    fn names(holder: &Attr) -> Option<Vec<&str>> {
        holder.field("axes")?.as_array()?.iter().map(|axis| axis.field("name")?.as_str()).collect()
    }
    let known = match groups.field("mesh")? {
        mesh @ Attr::Dialect(_) => names(mesh)?,
        Attr::SymbolRef(_) | Attr::Opaque => return None,
        _ => return Some("`mesh` must be a symbol or a #stablehlo.mesh".to_owned()),
    };
    names(groups)?.into_iter().find(|name| !known.contains(name)).map(|name| format!("the mesh has no axis \"{name}\""))
}
