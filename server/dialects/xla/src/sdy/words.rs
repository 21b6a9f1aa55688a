//! What each device holds of a sharded value, for hover.

use ir::{Attr, Type};
use itertools::Itertools;
use rules::counted;

use super::mesh::listed;
use super::sharding::Sharding;

pub fn explain(note: &Attr, ty: &Type) -> Vec<String> {
    lines(note, ty).unwrap_or_default()
}

fn lines(note: &Attr, ty: &Type) -> Option<Vec<String>> {
    let (sharding, mesh) = Sharding::noted(note)?;
    if mesh.is_maximal() {
        return Some(vec![format!("All of it is on device {}", mesh.device_ids.first()?)]);
    }
    let sizes = ty.sizes().filter(|sizes| sizes.len() == sharding.dimensions.len())?;
    let parts = sharding.dimensions.iter().map(|own| mesh.parts(&own.axes)).collect_vec();
    let share = |size: i64, parts: i64| size.unsigned_abs().div_ceil(parts.unsigned_abs()) as i64;
    let local =
        ty.with_sizes(Some(sizes.iter().zip(&parts).map(|(size, parts)| Some(share((*size)?, *parts))).collect()));
    let bytes = local.element_count().zip(ty.element().bit_width());
    let bytes = bytes.map(|(count, bits)| format!(", {} bytes", i128::from(count) * i128::from(bits.div_ceil(8))));
    let devices = counted(usize::try_from(mesh.device_count()).ok()?, "device");
    let mut lines = vec![
        format!("Sharded as `{}` over the {devices} of `{}`", sharding.spelt_dimensions(), sharding.mesh),
        format!("On each device: `{local}`{}", bytes.unwrap_or_default()),
    ];
    for (axis, (size, parts)) in sizes.iter().zip(parts).enumerate() {
        lines.extend(size.filter(|size| size % parts != 0).map(|size| {
            let (each, axes) = (share(size, parts), listed(&sharding.dimensions[axis].axes));
            format!("`{axes}` does not divide axis {axis}: {size} is padded to {parts} parts of {each}")
        }));
    }
    if !sharding.unreduced.is_empty() {
        lines.push(format!(
            "Each device has a partial result, still to be reduced over `{}`",
            listed(&sharding.unreduced)
        ));
    }
    if sharding.dimensions.iter().any(|own| own.is_open) {
        lines.push("Propagation may cut the axes with a `?` further".to_owned());
    }
    Some(lines)
}
