//! `!ttg.memdesc<64x32xf16, #shared, #smem, mutable, 128x32>`: a buffer in shared or tensor memory, or a part of one.

use ir::{Attr, Dim, Size, Sizes, Structure, Type, View};
use itertools::Itertools;
use reader::{Read, Reader, Stop};
use rules::{Constraint, Cx, Value, counted};

use crate::layout::{Kind, Layout};
use crate::release::in_release;
use crate::tensors::static_sizes;

const NAME: &str = "ttg.memdesc";

rules::constraints! {
    /// A memory descriptor has a layout for memory, of its own rank or, for several buffers, of one less.
    LAYOUT = "ttg.memdesc/layout", Warning;
    /// The sizes of a buffer are powers of two that lie within its allocation and fit its layout.
    SHAPE = "ttg.memdesc/shape", Warning;
    /// An element of shared memory is whole bytes, and a column of tensor memory 32 bits at most.
    ELEMENT = "ttg.memdesc/element", Warning;
    /// An op writes only to memory that is `mutable`.
    IMMUTABLE = "ttg.memdesc/immutable", Error;
}

#[derive(Clone)]
pub struct MemDesc {
    pub sizes: Sizes,
    pub element: Type,
    pub layout: Attr,
    /// [`Attr::Unit`] where an older release leaves it out.
    pub space: Attr,
    pub is_mutable: bool,
    /// The sizes of the allocation of which this is a part.
    pub whole: Sizes,
}

pub fn read(r: &mut Reader<'_>) -> Read<Structure> {
    super::or_opaque(parameters(r)).map(|own| own.structure())
}

fn parameters(r: &mut Reader<'_>) -> Read<MemDesc> {
    r.expect("<")?;
    let (sizes, element) = (r.tensor_sizes()?.ok_or(Stop::Unknown)?, r.plain_type()?);
    r.expect(",")?;
    let (layout, whole) = (r.attr()?, sizes.clone());
    let mut read = MemDesc { sizes, element, layout, space: Attr::Unit, is_mutable: false, whole };
    while r.eat(",") {
        if r.eat("mutable") {
            read.is_mutable = true;
        } else if r.peek().is_ascii_digit() {
            read.whole = size_list(r)?;
        } else {
            read.space = r.attr()?;
        }
    }
    r.expect(">").map(|()| read)
}

/// `2x64x32`
fn size_list(r: &mut Reader<'_>) -> Read<Sizes> {
    let mut sizes = Sizes::new();
    loop {
        sizes.push(Some(r.digits().and_then(|digits| digits.parse().ok()).ok_or(Stop::Unknown)?));
        if r.peek() != b'x' {
            return Ok(sizes);
        }
        r.advance(1);
    }
}

fn spelt_sizes(sizes: &[Size]) -> String {
    sizes.iter().map(|size| Dim::from(*size)).join("x")
}

pub(super) fn spelt_shape(sizes: &[Size], element: &Type) -> String {
    if sizes.is_empty() { element.to_string() } else { format!("{}x{element}", spelt_sizes(sizes)) }
}

impl MemDesc {
    pub fn of(ty: &Type) -> Option<MemDesc> {
        ty.is_named(NAME).then_some(())?;
        Some(MemDesc {
            sizes: ty.sizes()?.into(),
            element: ty.element().clone(),
            layout: ty.parameter("layout")?.clone(),
            space: ty.parameter("space")?.clone(),
            is_mutable: ty.parameter("mutable")?.as_bool()?,
            whole: ty.parameter("whole").or(ty.parameter("buffers"))?.sizes()?,
        })
    }

    fn structure(&self) -> Structure {
        // Only older releases write an allocation of a higher rank, and some of them ignore it.
        let whole = if self.whole.len() > self.sizes.len() { "buffers" } else { "whole" };
        let parameters = Structure::from([
            ("layout", self.layout.clone()),
            ("space", self.space.clone()),
            ("mutable", Attr::bool(self.is_mutable)),
            (whole, Attr::of_sizes(&self.whole)),
        ]);
        let mut structure = parameters.shaped(Some(self.sizes.clone()), self.element.clone(), respell);
        if let View::Shaped(shaped, _) = &mut structure.view {
            shaped.encoding = Some(self.layout.clone());
        }
        structure
    }

    pub fn ty(&self) -> Type {
        let parts = [
            Some(format!("{}, {}", spelt_shape(&self.sizes, &self.element), self.layout)),
            (self.space != Attr::Unit).then(|| self.space.to_string()),
            self.is_mutable.then(|| "mutable".to_owned()),
            (self.whole != self.sizes).then(|| spelt_sizes(&self.whole)),
        ];
        self.structure().spelt(NAME, Some(&parts.into_iter().flatten().join(", ")))
    }
}

fn respell(old: &Type, sizes: Option<Sizes>, element: Type) -> Type {
    let Some((own, sizes)) = MemDesc::of(old).zip(sizes) else { return old.clone() };
    let whole = if own.whole == own.sizes { sizes.clone() } else { own.whole.clone() };
    MemDesc { sizes, element, whole, ..own }.ty()
}

/// The bytes of shared memory that a block needs for a descriptor, with any padding.
pub fn shared_bytes(ty: &Type) -> Option<i64> {
    let layout = Layout::of_type(ty).filter(|layout| layout.kind.is_shared())?;
    let count = ty.element_count()? / layout.splits()?.iter().product::<i64>();
    let padded = layout.paddings().try_fold(count, |sum, (interval, padding)| {
        sum.checked_add((count - 1).checked_div(interval)?.checked_mul(padding)?)
    })?;
    let stored_bits = element_bits(ty.element())? * if layout.flag("fp4Padded") { 2 } else { 1 };
    padded.checked_mul(stored_bits.div_ceil(8).into())
}

fn element_bits(element: &Type) -> Option<u32> {
    element.bit_width().or(element.is_named("tt.ptr").then_some(64))
}

pub fn require_mutable(cx: &mut Cx<'_>, target: &Value) -> Option<()> {
    let is_mutable = MemDesc::of(&target.ty).is_none_or(|own| own.is_mutable);
    cx.require(IMMUTABLE, is_mutable, target.at(), || format!("{target} is written to, but is not `mutable`"))
}

pub fn fault(ty: &Type) -> Option<(Constraint, String)> {
    let own = MemDesc::of(ty)?;
    let (layout, sizes) = (Layout::of(&own.layout)?, static_sizes(ty)?);
    let whole: Vec<i64> = own.whole.iter().copied().collect::<Option<_>>()?;
    let fault = (layout_fault(&own, layout).map(|message| (LAYOUT, message)))
        .or_else(|| element_fault(&own.element, layout).map(|message| (ELEMENT, message)))
        .or_else(|| shape_fault(&sizes, &whole, layout).map(|message| (SHAPE, message)));
    fault.map(|(constraint, message)| (constraint, in_release(message)))
}

fn layout_fault(own: &MemDesc, layout: Layout<'_>) -> Option<String> {
    if layout.kind.is_distributed() {
        return Some(format!("{layout} is a layout for registers, not for memory"));
    }
    let (right, wrong) = match layout.kind.is_shared() {
        true => ("ttg.shared_memory", "ttng.tensor_memory"),
        false => ("ttng.tensor_memory", "ttg.shared_memory"),
    };
    if own.space.named(wrong).is_some() {
        return Some(format!("{layout} is a layout for #{right}, not for #{wrong}"));
    }
    let (rank, own_rank) = (layout.rank()?, own.sizes.len());
    (own_rank != rank && own_rank != rank + 1)
        .then(|| format!("{layout} has rank {rank}, so the descriptor has rank {rank} or {}, not {own_rank}", rank + 1))
}

fn element_fault(element: &Type, layout: Layout<'_>) -> Option<String> {
    let bits = i64::from(element_bits(element)?);
    if bits % 8 != 0 {
        return Some(format!(
            "an element in memory is whole bytes, but {element} has {}",
            counted(bits as usize, "bit")
        ));
    }
    let stride = layout.int("colStride").filter(|stride| bits.saturating_mul(*stride) > 32)?;
    Some(format!("a column of tensor memory has 32 bits, but {element} with `colStride = {stride}` needs more"))
}

fn shape_fault(sizes: &[i64], whole: &[i64], layout: Layout<'_>) -> Option<String> {
    let listed = |sizes: &[i64]| sizes.iter().join("x");
    if whole.len() < sizes.len() || sizes.iter().rev().zip(whole.iter().rev()).any(|(part, all)| part > all) {
        return Some(format!("{} does not lie within its allocation of {}", listed(sizes), listed(whole)));
    }
    let rank = layout.rank()?;
    let [own_tile, tile] = [sizes, whole].map(|sizes| &sizes[sizes.len().saturating_sub(rank)..]);
    if let Some(odd) = own_tile.iter().chain(tile).find(|size| size.count_ones() != 1) {
        return Some(format!("the sizes of a buffer are powers of two, but one is {odd}"));
    }
    if let Some(fixed) = layout.fixed_shape().filter(|fixed| fixed != tile) {
        return Some(format!("{layout} is for a buffer of {}, not of {}", listed(&fixed), listed(tile)));
    }
    let per_block: Vec<i64> = tile.iter().zip(layout.splits()?).map(|(size, parts)| size / parts).collect();
    match layout.kind {
        Kind::MmaShared => {
            let axis = if layout.flag("transposed") { 0 } else { rank.checked_sub(1)? };
            let bits = layout.int("elementBitWidth")?.checked_mul(if layout.flag("fp4Padded") { 2 } else { 1 })?;
            let (bytes, size) = (layout.int("swizzlingByteWidth")?, *per_block.get(axis)?);
            let least = bytes.checked_mul(8)?.checked_div(bits).filter(|least| size < *least)?;
            Some(format!("a swizzle of {bytes} bytes needs {least} contiguous elements, but the buffer has {size}"))
        }
        Kind::TensorMemory => {
            let (rows, least) = (*per_block.first()?, layout.int("blockM")?);
            (rows < least).then(|| format!("{layout} needs {least} rows in each block, not {rows}"))
        }
        _ => None,
    }
}
