//! How one value is cut over a mesh.

use std::fmt;
use std::sync::Arc;

use ir::Attr;
use itertools::Itertools;
use rules::{SymbolLookup, Value};

use super::mesh::{Axis, Mesh, listed};

#[derive(Clone, Default, PartialEq)]
pub struct Dimension {
    pub axes: Vec<Axis>,
    /// Propagation may add axes.
    pub is_open: bool,
    pub priority: Option<i64>,
}

#[derive(Clone)]
pub struct Sharding {
    /// A symbol, or the mesh itself.
    pub mesh: Attr,
    pub dimensions: Vec<Dimension>,
    pub replicated: Vec<Axis>,
    pub unreduced: Vec<Axis>,
}

impl Sharding {
    pub fn of(attr: &Attr) -> Option<Sharding> {
        attr.named("sdy.sharding").filter(|own| own.is_read)?;
        let dimension = |own: &Attr| match own.as_array()? {
            [axes, is_open, priority] => {
                Some(Dimension { axes: Axis::list(axes)?, is_open: is_open.as_bool()?, priority: priority.as_int() })
            }
            _ => None,
        };
        let manual = attr.field("manual").and_then(Axis::list).unwrap_or_default();
        let free = |mut axes: Vec<Axis>| {
            axes.retain(|axis| manual.iter().all(|bound| bound.name != axis.name));
            axes
        };
        let dimensions = attr.field("dimensions")?.as_array()?.iter().map(dimension);
        Some(Sharding {
            mesh: attr.field("mesh")?.clone(),
            dimensions: dimensions
                .map(|own| own.map(|own| Dimension { axes: free(own.axes), ..own }))
                .collect::<Option<_>>()?,
            replicated: free(Axis::list(attr.field("replicated")?)?),
            unreduced: free(Axis::list(attr.field("unreduced")?)?),
        })
    }

    /// The sharding and the mesh that have been noted of a value.
    pub fn noted(note: &Attr) -> Option<(Sharding, Mesh)> {
        Sharding::of(note).zip(Mesh::of(note.field("resolved")?))
    }

    pub fn of_value(value: &Value) -> Option<(Sharding, Mesh)> {
        Sharding::noted(value.note()?)
    }

    /// Its lists of axes: those of the dimensions, then the replicated and the unreduced ones.
    pub fn lists(&self) -> impl Iterator<Item = &[Axis]> {
        let of_dimensions = self.dimensions.iter().map(|own| own.axes.as_slice());
        of_dimensions.chain([self.replicated.as_slice(), self.unreduced.as_slice()])
    }

    /// `[{"x"}, {?}]`
    pub fn spelt_dimensions(&self) -> String {
        format!("[{}]", self.dimensions.iter().join(", "))
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes = self.axes.iter().map(Axis::to_string).chain(self.is_open.then(|| "?".to_owned()));
        write!(f, "{{{}}}", axes.format(", "))?;
        self.priority.filter(|_| self.is_open || !self.axes.is_empty()).map_or(Ok(()), |own| write!(f, "p{own}"))
    }
}

/// As an op's custom form writes it.
impl fmt::Display for Sharding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}, {}", self.mesh.to_string().replacen("#sdy.mesh<", "mesh<", 1), self.spelt_dimensions())?;
        for (key, axes) in [("replicated", &self.replicated), ("unreduced", &self.unreduced)] {
            if !axes.is_empty() {
                write!(f, ", {key}={}", listed(axes))?;
            }
        }
        f.write_str(">")
    }
}

/// The members of a list attribute, such as the shardings of several values.
pub fn members(attr: &Attr) -> Option<&[Attr]> {
    attr.field("members")?.as_array()
}

/// The `#sdy.mesh` that a sharding names or holds.
pub fn mesh_attr(sharding: &Attr, look_up: impl FnOnce(&str) -> SymbolLookup) -> Option<Attr> {
    match sharding.field("mesh")? {
        Attr::SymbolRef(path) => match look_up(path.first()?) {
            SymbolLookup::Found(info) => info.attr("mesh").cloned(),
            _ => None,
        },
        inline => Some(inline.clone()),
    }
}

/// A sharding as a value carries it: with its mesh, and perhaps with the manual axes that no longer count.
pub fn note(sharding: &Attr, mesh: Option<Attr>, manual: Option<&Attr>) -> Attr {
    let mut note = sharding.clone();
    if let Attr::Dialect(own) = &mut note {
        let more = [("resolved", mesh), ("manual", manual.cloned())];
        Arc::make_mut(own).fields.extend(more.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
    }
    note
}
