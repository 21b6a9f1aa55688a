//! Meshes, and their axes in whole or in part.

use std::fmt;

use ir::Attr;
use itertools::Itertools;
use rules::{Constraint, counted};
use smol_str::SmolStr;

rules::constraints! {
    /// The axes of a mesh have different names and positive sizes, and its device ids are an order of all devices.
    MESH = "sdy.mesh/axes", Error;
}

#[derive(Clone, PartialEq)]
pub struct Mesh {
    pub axes: Vec<(SmolStr, i64)>,
    pub device_ids: Vec<i64>,
}

/// `"x"`, or `"x":(2)4`: the factor 4 of its size that follows a factor 2.
#[derive(Clone, PartialEq)]
pub struct Axis {
    pub name: SmolStr,
    pub part: Option<(i64, i64)>,
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.name)?;
        self.part.map_or(Ok(()), |(before, size)| write!(f, ":({before}){size}"))
    }
}

impl Axis {
    fn of(attr: &Attr) -> Option<Axis> {
        let (name, numbers) = attr.as_array()?.split_first()?;
        let part = numbers.iter().filter_map(Attr::as_int).collect_tuple();
        Some(Axis { name: name.as_str()?.into(), part })
    }

    pub fn list(attr: &Attr) -> Option<Vec<Axis>> {
        attr.as_array()?.iter().map(Axis::of).collect()
    }
}

/// `{"x", "y"}`
pub fn listed(axes: &[Axis]) -> String {
    format!("{{{}}}", axes.iter().join(", "))
}

impl Mesh {
    pub fn of(attr: &Attr) -> Option<Mesh> {
        attr.named("sdy.mesh").filter(|mesh| mesh.is_read)?;
        let axis = |pair: &Attr| match pair.as_array()? {
            [name, size] => Some((name.as_str()?.into(), size.as_int()?)),
            _ => None,
        };
        let axes = attr.field("axes")?.as_array()?.iter().map(axis).collect::<Option<_>>()?;
        let mut mesh = Mesh { axes, device_ids: attr.field("device_ids")?.ints()? };
        // The usual order is the same as none.
        if !mesh.axes.is_empty() && mesh.device_ids.iter().copied().eq(0..mesh.device_count()) {
            mesh.device_ids.clear();
        }
        Some(mesh)
    }

    /// It names one device, which holds all of a value.
    pub fn is_maximal(&self) -> bool {
        self.axes.is_empty() && !self.device_ids.is_empty()
    }

    pub fn device_count(&self) -> i64 {
        self.axes.iter().fold(1, |count, (_, size)| count.saturating_mul(*size))
    }

    pub fn size_of(&self, name: &str) -> Option<i64> {
        self.axes.iter().find(|(own, _)| own == name).map(|(_, size)| *size)
    }

    /// The factors of the whole size at which an axis starts and ends.
    fn bounds(&self, axis: &Axis) -> (i64, i64) {
        let whole = || (1, self.size_of(&axis.name).unwrap_or(1));
        axis.part.map_or_else(whole, |(before, size)| (before, before.saturating_mul(size)))
    }

    fn between(&self, name: &SmolStr, start: i64, end: i64) -> Axis {
        let is_whole = start == 1 && self.size_of(name) == Some(end);
        Axis { name: name.clone(), part: (!is_whole).then(|| (start, end / start.max(1))) }
    }

    /// Into how many parts these axes cut.
    pub fn parts<'a>(&self, axes: impl IntoIterator<Item = &'a Axis>) -> i64 {
        let size = |axis: &Axis| axis.part.map(|(_, size)| size).or_else(|| self.size_of(&axis.name)).unwrap_or(1);
        axes.into_iter().fold(1, |count, axis| count.saturating_mul(size(axis).max(1)))
    }

    pub fn overlap(&self, a: &Axis, b: &Axis) -> bool {
        let ((start, end), (other_start, other_end)) = (self.bounds(a), self.bounds(b));
        a.name == b.name && (a == b || start < other_end && other_start < end)
    }

    /// The one axis that two parts in a row make.
    pub fn merged(&self, a: &Axis, b: &Axis) -> Option<Axis> {
        let ((start, middle), (next, end)) = (self.bounds(a), self.bounds(b));
        (a.name == b.name && a.part.and(b.part).is_some() && middle == next).then(|| self.between(&a.name, start, end))
    }

    /// Axes sort as the mesh lists them, and the parts of one by their place.
    pub fn place(&self, axis: &Axis) -> (Option<usize>, (i64, i64)) {
        (self.axes.iter().position(|(name, _)| *name == axis.name), self.bounds(axis))
    }

    /// `axes` with `more` behind them.
    pub fn extended(&self, axes: &[Axis], more: &[Axis]) -> Vec<Axis> {
        let all = axes.iter().chain(more).cloned();
        all.coalesce(|a, b| self.merged(&a, &b).ok_or((a, b))).collect()
    }

    /// `axes` without `last`, if they end with those.
    pub fn shortened(&self, axes: &[Axis], last: &[Axis]) -> Option<Vec<Axis>> {
        let mut rest = axes.to_vec();
        for taken in last.iter().rev() {
            let own = rest.pop().filter(|own| own.name == taken.name)?;
            let ((start, end), (cut, taken_end)) = (self.bounds(&own), self.bounds(taken));
            (end == taken_end && start <= cut).then_some(())?;
            rest.extend((start < cut).then(|| self.between(&own.name, start, cut)));
        }
        Some(rest)
    }
}

pub fn fault(attr: &Attr) -> Option<(Constraint, String)> {
    let mesh = Mesh::of(attr)?;
    axis_fault(&mesh).or_else(|| device_fault(&mesh)).map(|message| (MESH, message))
}

fn axis_fault(mesh: &Mesh) -> Option<String> {
    if let Some((name, size)) = mesh.axes.iter().find(|(_, size)| *size < 1) {
        return Some(format!("an axis has a size of at least 1, but \"{name}\" has {size}"));
    }
    mesh.axes.iter().map(|(name, _)| name).duplicates().next().map(|name| format!("the mesh has \"{name}\" twice"))
}

fn device_fault(mesh: &Mesh) -> Option<String> {
    let (ids, count) = (&mesh.device_ids, mesh.device_count());
    Some(match ids.iter().min()? {
        least @ ..0 => format!("a device id cannot be {least}"),
        _ if ids.len() as i64 != count => {
            format!("the mesh has {}, but lists {}", counted(count as usize, "device"), ids.len())
        }
        _ if mesh.is_maximal() => return None,
        _ if !ids.iter().copied().sorted().eq(0..count) => format!("the ids must be each of 0 to {} once", count - 1),
        _ => return None,
    })
}
