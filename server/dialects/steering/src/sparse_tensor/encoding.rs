//! How a sparse tensor is stored: its axes map to levels, and each level has a format.

use std::ops::Range;

use ir::{AffineExpr, AffineMap, AffineOperator, Attr, Dim, Size, Sizes, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Constraint, counted};

rules::constraints! {
    /// Positions and coordinates have 0, 8, 16, 32 or 64 bits. Batch levels come first, a singleton level follows a
    /// compressed one, and a structured level is the last behind dense ones. The levels determine the axes.
    LEVELS = "sparse_tensor.encoding/levels", Error;
    /// An encoding has the axes of its tensor. Its explicit and implicit values are of the element type, the latter 0.
    TENSOR = "sparse_tensor.encoding/tensor", Error;
}

pub(super) const NAME: &str = "sparse_tensor.encoding";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.attribute_fault(|attr| Some((LEVELS, Encoding::read(attr)?.fault()?)));
    dialect.type_fault(tensor_fault);
}

/// Its format and then its properties, as words.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Level<'a>(pub &'a str);

impl Level<'_> {
    pub fn has(self, word: &str) -> bool {
        self.0.split(' ').any(|own| own == word)
    }

    pub fn has_positions(self) -> bool {
        self.has("compressed") || self.has("loose_compressed")
    }

    pub fn has_coordinates(self) -> bool {
        !self.has("dense") && !self.has("batch")
    }
}

pub(super) struct Encoding<'a> {
    pub attr: &'a Attr,
    pub map: &'a AffineMap,
    pub levels: Vec<Level<'a>>,
}

impl<'a> Encoding<'a> {
    pub fn read(attr: &'a Attr) -> Option<Self> {
        attr.named(NAME)?;
        let levels = attr.field("levels")?.as_array()?.iter().map(|level| level.as_str().map(Level));
        Some(Encoding { attr, map: attr.field("map")?.as_map()?, levels: levels.collect::<Option<_>>()? })
    }

    /// That of a tensor, or of a type that has one as its parameter.
    pub fn of(ty: &'a Type) -> Option<Self> {
        Encoding::read(ty.shaped().and_then(|shaped| shaped.encoding.as_ref()).or_else(|| ty.parameter("encoding"))?)
    }

    fn integers(&self, width: &str) -> Type {
        let width = self.attr.field(width).and_then(Attr::as_int).and_then(|width| u32::try_from(width).ok());
        width.filter(|width| *width > 0).map_or_else(Type::index, Type::int)
    }

    pub fn position_type(&self) -> Type {
        self.integers("posWidth")
    }

    pub fn coordinate_type(&self) -> Type {
        self.integers("crdWidth")
    }

    pub fn is_slice(&self) -> bool {
        self.attr.field("slices").and_then(Attr::as_array).is_some_and(|slices| !slices.is_empty())
    }

    /// Each compressed level with the singleton levels behind it, where those are stored as one array of structs.
    pub fn interleaved(&self) -> impl Iterator<Item = Range<usize>> {
        let singletons = |first: usize| self.levels[first..].iter().take_while(|level| level.has("singleton")).count();
        let starts = self.levels.iter().positions(|level| level.has_positions());
        let runs = starts.map(move |start| start..start + 1 + singletons(start + 1));
        runs.filter(|run| run.len() > 1 && !self.levels[run.start + 1].has("soa"))
    }

    /// Whether all levels make one list of unique coordinates.
    pub fn is_coordinate_list(&self) -> bool {
        matches!(&self.levels[..], [first, others @ ..] if first.has_positions() && others.iter().all(|level| level.has("singleton")))
            && self.levels.last().is_some_and(|last| !last.has("nonunique"))
    }

    /// The size of each level, for a tensor of these sizes.
    pub fn level_sizes(&self, sizes: &[Size]) -> Sizes {
        let last = sizes.iter().map(|size| Dim::from(*size) - Dim::from(1)).collect_vec();
        let size = |level: &AffineExpr| match (level.evaluate(&last, &[]).value(), level) {
            (Some(last), _) => last.checked_add(1),
            (None, AffineExpr::Binary(AffineOperator::Mod, _, block)) => block.evaluate(&[], &[]).value(),
            (None, _) => None,
        };
        self.map.results.iter().map(size).collect()
    }

    fn fault(&self) -> Option<String> {
        for name in ["posWidth", "crdWidth"] {
            let width = self.attr.field(name)?.as_int()?;
            if ![0, 8, 16, 32, 64].contains(&width) {
                return Some(format!("`{name}` is 0, 8, 16, 32 or 64, not {width}"));
            }
        }
        self.order_fault().map(str::to_owned).or_else(|| self.map_fault())
    }

    fn order_fault(&self) -> Option<&'static str> {
        let levels = &self.levels[..];
        let pairs = || levels.iter().tuple_windows::<(_, _)>();
        let first_singleton = levels.iter().position(|level| level.has("singleton"));
        let structured = levels.iter().position(|level| level.has("structured"));
        let faults = [
            (levels.is_empty(), "an encoding must have a level"),
            (
                first_singleton.is_some_and(|at| at == 0 || !levels[at - 1].has_positions()),
                "a singleton level must follow a compressed one",
            ),
            (
                pairs().any(|(a, b)| a.has("singleton") && b.has("singleton") && a.has("soa") != b.has("soa")),
                "singleton levels in a row must all be `soa`, or none",
            ),
            (
                levels.iter().any(|level| level.has("soa") && !level.has("singleton")),
                "only a singleton level can be `soa`",
            ),
            (pairs().any(|(a, b)| !a.has("batch") && b.has("batch")), "batch levels must come first"),
            (
                structured
                    .is_some_and(|at| at + 1 < levels.len() || !levels[..at].iter().all(|level| level.has("dense"))),
                "a structured level must be the last, behind dense ones",
            ),
        ];
        faults.into_iter().find(|(is_there, _)| *is_there).map(|(_, message)| message)
    }

    fn map_fault(&self) -> Option<String> {
        let (axes, levels) = (self.map.dims, self.levels.len());
        if axes > levels {
            return Some(format!("{} cannot be stored in {}", counted(axes, "axis"), counted(levels, "level")));
        }
        let slices = self.attr.field("slices")?.as_array()?.len();
        if slices > 0 && (slices, levels) != (axes, axes) {
            return Some("a slice has bounds for each axis, and as many levels".to_owned());
        }
        let is_stored =
            |axis: &usize| self.map.results.iter().any(|level| level.contains(&|part| part.as_dim() == Some(*axis)));
        let lost = (0..axes).find(|axis| !is_stored(axis)).filter(|_| self.map.symbols == 0)?;
        Some(format!("no level stores axis {lost}"))
    }
}

fn tensor_fault(ty: &Type) -> Option<(Constraint, String)> {
    let (rank, encoding) = (ty.rank()?, Encoding::of(ty)?);
    if rank != encoding.map.dims || rank == 0 {
        return Some((
            TENSOR,
            format!("the encoding is for {}, but the tensor has rank {rank}", counted(encoding.map.dims, "axis")),
        ));
    }
    for name in ["explicitVal", "implicitVal"] {
        if let Some(own) = encoding.attr.field(name).and_then(Attr::ty).filter(|own| own.differs(ty.element())) {
            return Some((TENSOR, format!("`{name}` is {own}, but the tensor holds {}", ty.element())));
        }
    }
    let implicit = encoding.attr.field("implicitVal")?.as_scalar().filter(|value| value.float() != 0.0)?;
    Some((TENSOR, format!("`implicitVal` must be 0, not {}", implicit.float())))
}
