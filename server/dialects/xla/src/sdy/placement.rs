//! Holds a sharding against its mesh, the type of its value and the manual computations around it.

use ir::{Attr, Type};
use itertools::Itertools;
use rules::{Cx, Span, SymbolLookup, counted, spelling};

use super::mesh::{Axis, Mesh, listed};
use super::sharding::{self, Sharding, members};

rules::constraints! {
    /// A sharding names an `sdy.mesh` of its module.
    UNKNOWN_MESH = "sdy.sharding/mesh", Error;
    /// There is a sharding for each value.
    COUNT = "sdy.sharding/count", Error;
    /// A sharding has an entry for each dimension of its value, and none on a mesh of one given device.
    RANK = "sdy.sharding/rank", Error;
    /// An axis is one of the mesh.
    UNKNOWN_AXIS = "sdy.sharding/unknown-axis", Error;
    /// No axis, and no part of one, is used twice.
    REPEATED_AXIS = "sdy.sharding/repeated-axis", Error;
    /// A sub-axis is a proper factor of its axis, and two in a row that make one are written as one.
    SUB_AXIS = "sdy.sharding/sub-axis", Error;
    /// Replicated, unreduced and reduced axes are listed in the order of the mesh.
    ORDER = "sdy.sharding/order", Error;
    /// A dimension with a priority has an axis or is open.
    PRIORITY = "sdy.sharding/priority", Error;
    /// Nothing in a manual computation is sharded over its manual axes.
    MANUAL_AXIS = "sdy.sharding/manual-axis", Error;
}

/// An attribute that holds axes, and where it is written.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub attr: &'a Attr,
    pub at: Span,
}

impl<'a> Site<'a> {
    pub fn of(op: &'a rules::Op<'_>, name: &str) -> Option<Site<'a>> {
        Some(Site { attr: op.attr(name)?, at: op.attr_span(name) })
    }

    /// Where `text` stands in it, if only once and if the attribute is written out.
    fn find(&self, text: &str) -> Option<Span> {
        let Attr::Dialect(own) = self.attr else { return None };
        let around = self.at.range().len().checked_sub(own.body.len())?;
        let before =
            [(0, 0), (2, 1), (own.name.len() + 3, own.name.len() + 2)].into_iter().find(|(all, _)| *all == around)?.1;
        let (offset, _) = own.body.match_indices(text).exactly_one().ok()?;
        let start = self.at.start + (before + offset) as u32;
        Some(Span { start, end: start + text.len() as u32, ..self.at })
    }

    fn at_axis(&self, axis: &Axis) -> Span {
        self.find(&axis.to_string()).unwrap_or(self.at)
    }
}

/// Checks one of the shardings at `site`. `ty` is `None` for that of an op without results.
pub fn check(cx: &mut Cx<'_>, site: Site<'_>, attr: &Attr, ty: Option<&Type>) -> Option<(Sharding, Mesh)> {
    let sharding = Sharding::of(attr)?;
    let mesh = mesh_of(cx, site, attr)?;
    fits_type(cx, site, &sharding, &mesh, ty)?;
    if let Some(axis) =
        sharding.dimensions.iter().position(|own| own.priority.is_some() && !own.is_open && own.axes.is_empty())
    {
        return cx.fail(
            PRIORITY,
            site.at,
            format!("dimension {axis} is closed and has no axes, so it has no priority"),
        );
    }
    let lists = sharding.lists().collect_vec();
    check_axes(cx, site, &mesh, &lists)?;
    for axis in lists.iter().copied().flatten() {
        check_part(cx, site, &mesh, axis)?;
        require_free(cx, site, axis)?;
    }
    if let Some((a, b)) = lists.iter().copied().flatten().tuple_combinations().find(|(a, b)| mesh.overlap(a, b)) {
        return cx.fail(REPEATED_AXIS, site.at_axis(b), format!("{a} and {b} overlap"));
    }
    require_order(cx, site, &mesh, &sharding.replicated)?;
    require_order(cx, site, &mesh, &sharding.unreduced)?;
    Some((sharding, mesh))
}

/// Checks the shardings at `site`, one for each of these types.
pub fn check_each<'t>(
    cx: &mut Cx<'_>,
    site: Site<'_>,
    types: impl ExactSizeIterator<Item = &'t Type>,
) -> Option<Vec<(Sharding, Mesh)>> {
    let shardings = members(site.attr)?;
    if let ([only], 0) = (shardings, types.len())
        && Sharding::of(only)?.dimensions.iter().all(|own| own.axes.is_empty())
    {
        return check(cx, site, only, None).map(|_| Vec::new());
    }
    cx.require(COUNT, shardings.len() == types.len(), site.at, || {
        format!("this has {} for {}", counted(shardings.len(), "sharding"), counted(types.len(), "value"))
    })?;
    shardings.iter().zip(types).map(|(attr, ty)| check(cx, site, attr, Some(ty))).collect()
}

fn mesh_of(cx: &mut Cx<'_>, site: Site<'_>, attr: &Attr) -> Option<Mesh> {
    if let symbol @ Attr::SymbolRef(path) = attr.field("mesh")? {
        let at = site.find(&symbol.to_string()).unwrap_or(site.at);
        match cx.symbol(path.first()?) {
            SymbolLookup::Missing => return cx.fail(UNKNOWN_MESH, at, format!("there is no mesh {symbol}")),
            SymbolLookup::Found(info) if info.op != "sdy.mesh" => {
                return cx.fail(UNKNOWN_MESH, at, format!("{symbol} is a {}, not a mesh", info.op));
            }
            _ => {}
        }
    }
    Mesh::of(&sharding::mesh_attr(attr, |name| cx.symbol(name))?)
}

fn fits_type(cx: &mut Cx<'_>, site: Site<'_>, sharding: &Sharding, mesh: &Mesh, ty: Option<&Type>) -> Option<()> {
    let (entries, is_plain) = (sharding.dimensions.len(), sharding.lists().flatten().next().is_none());
    let ty = ty.map(|ty| if let Some([only]) = ty.tuple() { only } else { ty });
    let nothing_to_cut = match ty {
        _ if mesh.is_maximal() => "a mesh of one given device".to_owned(),
        None => "an op without results".to_owned(),
        Some(ty) if ty.is_unknown() || ty.is_foreign() && !ty.dialect_name()?.ends_with(".token") => return Some(()),
        Some(ty) if ty.tuple().is_some() => return cx.fail(RANK, site.at, format!("{ty} cannot have one sharding")),
        Some(ty) if ty.shaped().is_none() => ty.to_string(),
        Some(ty) => {
            return cx.require(RANK, ty.rank() == Some(entries), site.at, || {
                let rank = ty.rank().map_or("no rank".to_owned(), |rank| format!("rank {rank}"));
                format!("the sharding {} has rank {entries}, but {ty} has {rank}", sharding.spelt_dimensions())
            });
        }
    };
    cx.require(RANK, entries == 0 && is_plain, site.at, || {
        format!("the sharding for {nothing_to_cut} is `[]`, with no axes")
    })
}

/// Demands that lists have only axes of the mesh, none twice, and no two parts in a row that make one.
pub fn check_axes(cx: &mut Cx<'_>, site: Site<'_>, mesh: &Mesh, lists: &[&[Axis]]) -> Option<()> {
    let all = || lists.iter().copied().flatten();
    if let Some(unknown) = all().find(|axis| mesh.size_of(&axis.name).is_none()) {
        let names = || mesh.axes.iter().map(|(name, _)| name.as_str());
        let (quoted, known) = (format!("\"{}\"", unknown.name), names().map(|name| format!("\"{name}\"")).join(", "));
        let (at, meant) =
            (site.find(&quoted), spelling::closest(&unknown.name, names()).filter(|_| unknown.name.len() > 1));
        let finding =
            cx.report(UNKNOWN_AXIS, at.unwrap_or(site.at), format!("the mesh has no axis {quoted}, only {{{known}}}"));
        if let Some((at, meant)) = at.zip(meant) {
            *finding = spelling::suggest(finding.clone(), at, Some(&format!("\"{meant}\"")));
        }
        return None;
    }
    if let Some(twice) = all().duplicates_by(|axis| (&axis.name, axis.part)).next() {
        return cx.fail(REPEATED_AXIS, site.at, format!("{twice} is used twice"));
    }
    let pairs = lists.iter().flat_map(|axes| axes.iter().tuple_windows());
    let Some((a, b, both)) = pairs.into_iter().find_map(|(a, b)| Some((a, b, mesh.merged(a, b)?))) else {
        return Some(());
    };
    cx.fail(SUB_AXIS, site.at_axis(b), format!("{a}, {b} must be written as {both}"))
}

fn check_part(cx: &mut Cx<'_>, site: Site<'_>, mesh: &Mesh, axis: &Axis) -> Option<()> {
    let Some(fault) = part_fault(mesh, axis) else { return Some(()) };
    cx.fail(SUB_AXIS, site.at_axis(axis), format!("{axis} is no sub-axis: {fault}"))
}

fn part_fault(mesh: &Mesh, axis: &Axis) -> Option<String> {
    let ((before, size), whole) = axis.part.zip(mesh.size_of(&axis.name))?;
    Some(match before.checked_mul(size) {
        _ if before < 1 => format!("the size before it is at least 1, not {before}"),
        _ if size < 2 => format!("its size is at least 2, not {size}"),
        both if both.is_none_or(|both| whole % both != 0) => format!("{before} x {size} does not divide {whole}"),
        _ if size == whole => "it is the whole axis".to_owned(),
        _ => return None,
    })
}

/// Whether its sub-axes are proper ones, and none of its axes overlap.
pub fn has_sound_axes(sharding: &Sharding, mesh: &Mesh) -> bool {
    let axes = sharding.lists().flatten().collect_vec();
    axes.iter().all(|axis| part_fault(mesh, axis).is_none())
        && !axes.iter().tuple_combinations().any(|(a, b)| mesh.overlap(a, b))
}

pub fn require_order(cx: &mut Cx<'_>, site: Site<'_>, mesh: &Mesh, axes: &[Axis]) -> Option<()> {
    cx.require(ORDER, axes.is_sorted_by_key(|axis| mesh.place(axis)), site.at, || {
        let sorted = axes.iter().cloned().sorted_by_key(|axis| mesh.place(axis)).collect_vec();
        format!("{} must be in the order of the mesh: {}", listed(axes), listed(&sorted))
    })
}

/// Demands that no manual computation around the op have taken the axis.
pub fn require_free(cx: &mut Cx<'_>, site: Site<'_>, axis: &Axis) -> Option<()> {
    let around = cx.ancestors().filter(|parent| parent.name == "sdy.manual_computation");
    let is_taken =
        around.filter_map(|parent| Axis::list(parent.note.as_ref()?)).flatten().any(|own| own.name == axis.name);
    cx.require(MANUAL_AXIS, !is_taken, site.at_axis(axis), || {
        format!("\"{}\" is a manual axis of the sdy.manual_computation around this", axis.name)
    })
}
