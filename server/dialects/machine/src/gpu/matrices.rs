//! Matrices that a subgroup holds together.

use ir::{Attr, Structure, Type};
use reader::{Behaviour, Read, Reader};
use rules::{Constraint, Cx, Op, Value};

use crate::shared::choices::is_among;
use crate::shared::memrefs::require_unit_stride;
use crate::shared::tiles::{sizes_of, tile};

rules::constraints! {
    /// A `!gpu.mma_matrix` has two sizes, an element type that the hardware has, and the role `AOp`, `BOp` or `COp`.
    TYPE = "gpu/mma-matrix", Error;
    /// A product takes an `AOp`, a `BOp` and a `COp` whose sizes fit, and only a `COp` is stored.
    OPERANDS = "gpu/mma-operands", Error;
    /// The rows of a matrix in memory are contiguous.
    STRIDE = "gpu/mma-stride", Error;
}

const ROLES: [&str; 3] = ["AOp", "BOp", "COp"];

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_syntax(&["mma_matrix"], matrix);
    dialect.type_fault(fault);
    dialect.rule(&["subgroup_mma_load_matrix"], |op, cx| require_unit_stride(cx, STRIDE, op.operand("srcMemref")?));
    dialect.rule(&["subgroup_mma_store_matrix"], |op, cx| {
        require_unit_stride(cx, STRIDE, op.operand("dstMemref")?)?;
        require_role(cx, op.operand("src")?, "COp")
    });
    dialect.rule(&["subgroup_mma_compute"], product);
}

/// `<16x16xf16, "AOp">`
fn matrix(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let mut structure = tile(r)?;
    r.expect(",")?;
    let Some(role) = r.string() else { return r.expected("the role of the matrix, in quotes") };
    structure.parameters.push(("operand".into(), Attr::String(role.into())));
    r.expect(">").map(|()| structure)
}

fn fault(ty: &Type) -> Option<(Constraint, String)> {
    let (role, element) = (ty.parameter("operand")?.as_str()?, ty.parameter("elementType")?.as_type()?);
    let is_known = element.is_unknown()
        || element.int_width() == Some(32)
        || is_among(element, &["f16", "f32", "f64", "si8", "ui8"]);
    let message = match ty.parameter("rank")?.as_int()? {
        _ if !ROLES.contains(&role) => format!("the role of a matrix is AOp, BOp or COp, not {role}"),
        2 if is_known => return None,
        2 => format!("a matrix holds f16, f32, f64, si8, ui8 or i32, not {element}"),
        rank => format!("a matrix has two sizes, not {rank}"),
    };
    Some((TYPE, message))
}

fn require_role(cx: &mut Cx<'_>, matrix: &Value, role: &str) -> Option<()> {
    let own = matrix.ty.parameter("operand")?.as_str()?;
    require!(cx, OPERANDS, own == role, matrix.at(), "{matrix} must have the role {role}, not {own}")
}

fn product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let matrices @ [a, b, c] = op.operands.first_chunk()?;
    matrices.iter().zip(ROLES).try_for_each(|(matrix, role)| require_role(cx, matrix, role))?;
    let ([m, k], [depth, n], sizes) = (sizes_of(&a.ty)?, sizes_of(&b.ty)?, sizes_of(&c.ty)?);
    require!(cx, OPERANDS, k == depth, b.at(), "{a} has {k} columns, but {b} has {depth} rows")?;
    require!(cx, OPERANDS, sizes == [m, n], c.at(), "the product is {m}x{n}, but {c} is {}x{}", sizes[0], sizes[1])
}
