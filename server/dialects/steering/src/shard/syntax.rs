use ir::Attr;
use ods::Element;
use reader::{Fields, Read, Reader};
use upstream_dialects::shared::index_list::DYNAMIC;

/// `2x?x4`, or `[]`.
pub(super) fn grid_shape(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let (start, mut sizes) = (r.here(), Vec::new());
    if r.eat("[") {
        r.expect("]")?;
    } else {
        sizes.push(size(r)?);
        while r.peek() == b'x' {
            r.advance(1);
            sizes.push(size(r)?);
        }
    }
    r.set_attr("shape", Attr::i64_array(sizes), start);
    Ok(())
}

fn size(r: &mut Reader<'_>) -> Read<i64> {
    if r.eat("?") {
        return Ok(DYNAMIC);
    }
    let at = r.next_span();
    r.digits().and_then(|digits| digits.parse().ok()).map_or_else(|| r.fault(at, "expected a size or `?`"), Ok)
}

/// `[[0], [], [1, 2]]`
pub(super) fn split_axes(r: &mut Reader<'_>) -> Read<Fields> {
    let lists = r.delimited("[", "]", |r| r.int_list().map(Attr::i64_array))?;
    Ok([("axes", Attr::Array(lists.into()))].into())
}
