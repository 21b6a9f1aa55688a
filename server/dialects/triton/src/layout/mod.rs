//! Layouts: how a tensor is spread over threads, and how a buffer lies in memory.
//!
//! A layout with a key that we do not know is not read, and nothing is said of it.

pub mod checks;
pub mod faults;
pub mod spread;
pub mod syntax;
pub mod words;

use std::fmt;

use ir::{Attr, DialectAttr, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Blocked,
    Linear,
    Slice,
    DotOperand,
    NvidiaMma,
    AmdMfma,
    AmdWmma,
    Swizzled,
    MmaShared,
    Padded,
    SharedLinear,
    Partitioned,
    TensorMemory,
    TensorMemoryScales,
}

/// Each layout with its keys, in this release and in older ones, beside those that spread it over blocks.
#[rustfmt::skip]
const LAYOUTS: &[(&str, Kind, &[&str])] = &[
    ("ttg.blocked", Kind::Blocked, &["sizePerThread", "threadsPerWarp", "warpsPerCTA", "order"]),
    ("ttg.linear", Kind::Linear, &["register", "lane", "warp", "block"]),
    ("ttg.generic_linear", Kind::Linear, &["register", "lane", "warp", "block"]),
    ("ttg.slice", Kind::Slice, &["dim", "parent"]),
    ("ttg.dot_op", Kind::DotOperand, &["opIdx", "parent", "kWidth"]),
    ("ttg.nvidia_mma", Kind::NvidiaMma, &["versionMajor", "versionMinor", "warpsPerCTA", "instrShape"]),
    ("ttg.amd_mfma", Kind::AmdMfma, &[
        "version", "versionMajor", "versionMinor", "warpsPerCTA", "instrShape", "isTransposed", "tilesPerWarp",
        "elementBitWidth",
    ]),
    ("ttg.amd_wmma", Kind::AmdWmma, &["version", "ctaLayout", "warpsPerCTA", "isTranspose", "instrShape", "rank"]),
    ("ttg.swizzled_shared", Kind::Swizzled, &["vec", "perPhase", "maxPhase", "order"]),
    ("ttg.amd_rotating_shared", Kind::Swizzled, &["vec", "perPhase", "maxPhase", "order"]),
    ("ttg.nvmma_shared", Kind::MmaShared, &["swizzlingByteWidth", "transposed", "elementBitWidth", "fp4Padded", "rank"]),
    ("ttg.padded_shared", Kind::Padded, &["order", "shape", "offset", "block"]),
    ("ttg.shared_linear", Kind::SharedLinear, &["offset", "block", "alignment"]),
    ("ttg.partitioned_shared", Kind::Partitioned, &["numPartitions", "numGroups", "partitionDim", "partitionLayout"]),
    ("ttng.tensor_memory_encoding", Kind::TensorMemory, &["blockM", "blockN", "colStride", "twoCTAs", "fp4Padded"]),
    ("ttng.tensor_memory_scales_encoding", Kind::TensorMemoryScales, &[]),
];

impl Kind {
    /// It spreads a tensor over the registers of threads.
    pub fn is_distributed(self) -> bool {
        !self.is_shared() && !matches!(self, Kind::TensorMemory | Kind::TensorMemoryScales)
    }

    pub fn is_shared(self) -> bool {
        matches!(self, Kind::Swizzled | Kind::MmaShared | Kind::Padded | Kind::SharedLinear | Kind::Partitioned)
    }
}

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub kind: Kind,
    pub attr: &'a Attr,
}

impl fmt::Display for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.attr.fmt(f)
    }
}

fn product(numbers: &[i64]) -> Option<i64> {
    numbers.iter().try_fold(1i64, |product, number| product.checked_mul(*number))
}

fn bases_of(attr: &Attr) -> Option<Vec<Vec<i64>>> {
    attr.as_array()?.iter().map(Attr::ints).collect()
}

/// How many things a list of bases tells apart.
fn count_of(bases: &Attr) -> Option<i64> {
    2i64.checked_pow(u32::try_from(bases.as_array()?.len()).ok()?)
}

impl<'a> Layout<'a> {
    pub fn of(attr: &'a Attr) -> Option<Layout<'a>> {
        let Attr::Dialect(own) = attr else { return None };
        let (_, kind, _) = LAYOUTS.iter().find(|(name, ..)| own.is_read && own.name == *name)?;
        Some(Layout { kind: *kind, attr })
    }

    pub fn of_type(ty: &'a Type) -> Option<Layout<'a>> {
        Layout::of(crate::tensors::encoding(ty)?)
    }

    pub fn int(self, key: &str) -> Option<i64> {
        self.attr.field(key)?.as_int()
    }

    pub fn ints(self, key: &str) -> Option<Vec<i64>> {
        self.attr.field(key)?.ints()
    }

    pub fn flag(self, key: &str) -> bool {
        self.int(key).is_some_and(|value| value != 0)
    }

    pub fn bases(self, key: &str) -> Option<Vec<Vec<i64>>> {
        bases_of(self.attr.field(key)?)
    }

    /// The layout from which this one is derived.
    pub fn parent(self) -> Option<Layout<'a>> {
        Layout::of(self.attr.field("parent").or_else(|| self.attr.field("partitionLayout"))?)
    }

    /// The layout from which all derives: this one, if it has no parent.
    pub fn root(self) -> Option<Layout<'a>> {
        match self.kind {
            Kind::Slice | Kind::DotOperand | Kind::Partitioned => self.parent()?.root(),
            _ => Some(self),
        }
    }

    pub fn rank(self) -> Option<usize> {
        match self.kind {
            Kind::Slice => return self.parent()?.rank()?.checked_sub(1),
            Kind::DotOperand | Kind::Partitioned => return self.parent()?.rank(),
            _ => {}
        }
        let by_list = ["order", "warpsPerCTA", "CTAsPerCGA"].iter().find_map(|key| self.attr.field(key));
        let lists =
            ["register", "lane", "warp", "offset", "block", "CGALayout"].iter().filter_map(|key| self.attr.field(key));
        let by_basis = || lists.chain(self.warp_bases()).find_map(|bases| bases.as_array()?.first());
        let is_matrix = matches!(self.kind, Kind::MmaShared | Kind::TensorMemory | Kind::TensorMemoryScales);
        let written = || self.int("rank").map(|rank| rank.clamp(0, 64) as usize).or(is_matrix.then_some(2));
        by_list.or_else(by_basis).and_then(Attr::as_array).map(<[Attr]>::len).or_else(written)
    }

    fn warp_bases(self) -> Option<&'a Attr> {
        self.attr.field("ctaLayout").unwrap_or(self.attr).field("warp")
    }

    /// The warps of a block.
    pub fn warps(self) -> Option<i64> {
        let root = self.root()?;
        root.ints("warpsPerCTA").map_or_else(|| count_of(root.warp_bases()?), |counts| product(&counts))
    }

    /// The threads of a warp.
    pub fn lanes(self) -> Option<i64> {
        let root = self.root()?;
        match root.kind {
            Kind::Blocked => product(&root.ints("threadsPerWarp")?),
            Kind::Linear => count_of(root.attr.field("lane")?),
            Kind::NvidiaMma | Kind::AmdWmma => Some(32),
            Kind::AmdMfma => Some(64),
            _ => None,
        }
    }

    fn block_bases(self) -> Option<&'a Attr> {
        self.attr.field("CGALayout").or_else(|| self.attr.field("block"))
    }

    /// The blocks of a cluster.
    pub fn blocks(self) -> Option<i64> {
        let root = self.root()?;
        root.ints("CTAsPerCGA").map_or_else(|| root.block_bases().map_or(Some(1), count_of), |counts| product(&counts))
    }

    /// For each axis, into how many parts the blocks of a cluster cut it.
    pub fn splits(self) -> Option<Vec<i64>> {
        let rank = self.rank()?;
        if self.blocks()? == 1 {
            return Some(vec![1; rank]);
        }
        let bases = bases_of(self.block_bases()?).filter(|bases| bases.len() < 32)?;
        let cuts = |axis: usize| bases.iter().filter(|basis| basis.get(axis).is_some_and(|step| *step != 0)).count();
        let splits: Vec<i64> = (0..rank).map(|axis| 1 << cuts(axis)).collect();
        product(&splits).map(|_| splits)
    }

    /// The one shape that a layout of shared memory is for, if it is for only one.
    pub fn fixed_shape(self) -> Option<Vec<i64>> {
        self.ints("shape").or_else(|| {
            let bases = [self.bases("offset")?, self.bases("block").unwrap_or_default()].concat();
            let size = |axis: usize| {
                let furthest = bases.iter().filter_map(|basis| basis.get(axis)).max()?;
                i64::try_from(u64::try_from(*furthest).ok()?.checked_add(1)?.checked_next_power_of_two()?).ok()
            };
            (0..self.rank()?).map(size).collect()
        })
    }

    /// After each so many elements, so many more are left free.
    pub fn paddings(self) -> impl Iterator<Item = (i64, i64)> {
        let pairs = self.root().and_then(|root| root.bases("paddings")).unwrap_or_default();
        pairs.into_iter().filter_map(|pair| pair.first().copied().zip(pair.last().copied()))
    }

    /// The layout of what is left where `axis` is reduced.
    pub fn sliced(self, axis: usize) -> Attr {
        let fields = vec![("dim".into(), Attr::i64(axis as i64)), ("parent".into(), self.attr.clone())];
        let (name, body) = ("ttg.slice".into(), format!("{{dim = {axis}, parent = {self}}}").into());
        Attr::Dialect(DialectAttr { name, body, fields, is_read: true, ..DialectAttr::default() }.into())
    }
}
