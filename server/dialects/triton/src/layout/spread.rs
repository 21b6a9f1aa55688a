//! Which elements of a tensor each thread and each warp holds.
//!
//! Each bit of the number of a register, a lane or a warp moves by a fixed step along one axis, or not at all.

use super::{Kind, Layout};

/// An axis and a step along it. `None` is a bit whose two values hold the same elements.
pub type Step = Option<(usize, i64)>;

/// No real layout has as many bits at one level, so sizes stay far from overflow.
const MOST_BITS: u32 = 16;

#[derive(Clone, Default, PartialEq)]
pub struct Spread {
    /// Within one tile. A larger tensor repeats the tile in further registers.
    pub registers: Vec<Step>,
    pub lanes: Vec<Step>,
    pub warps: Vec<Step>,
}

#[derive(Clone, Copy)]
enum Level {
    Register,
    Lane,
    Warp,
}
use Level::{Lane, Register, Warp};

/// Builds a tile from the inside out.
struct Tile {
    sizes: Vec<i64>,
    spread: Spread,
}

fn bits(count: i64) -> Option<u32> {
    (count > 0 && count.count_ones() == 1).then(|| count.ilog2()).filter(|bits| *bits <= MOST_BITS)
}

impl Tile {
    fn new(rank: usize) -> Tile {
        Tile { sizes: vec![1; rank], spread: Spread::default() }
    }

    fn steps(&mut self, level: Level) -> &mut Vec<Step> {
        match level {
            Register => &mut self.spread.registers,
            Lane => &mut self.spread.lanes,
            Warp => &mut self.spread.warps,
        }
    }

    /// Puts so many copies of the tile side by side.
    fn grow(&mut self, level: Level, axis: usize, count: i64) -> Option<&mut Tile> {
        for _ in 0..bits(count)? {
            let step = *self.sizes.get(axis)?;
            self.sizes[axis] = step.checked_mul(2)?;
            self.steps(level).push(Some((axis, step)));
        }
        Some(self)
    }
}

impl Spread {
    pub fn of(layout: Layout<'_>) -> Option<Spread> {
        match layout.kind {
            Kind::Blocked => blocked(layout),
            Kind::Linear => linear(layout),
            Kind::Slice => {
                let dropped = usize::try_from(layout.int("dim")?).ok()?;
                let kept =
                    |(axis, step): (usize, i64)| (axis != dropped).then(|| (axis - usize::from(axis > dropped), step));
                Some(Spread::of(layout.parent()?)?.mapped(kept))
            }
            Kind::NvidiaMma | Kind::AmdMfma => accumulator(layout),
            Kind::DotOperand => dot_operand(layout),
            _ => None,
        }
    }

    /// Of a tensor that one block holds: steps that leave it hold the same elements again.
    pub fn over(layout: Layout<'_>, sizes: &[i64]) -> Option<Spread> {
        (layout.rank()? == sizes.len() && sizes.iter().all(|size| size.count_ones() == 1)).then_some(())?;
        Some(Spread::of(layout)?.mapped(|(axis, step)| (step < *sizes.get(axis)?).then_some((axis, step))))
    }

    pub fn mapped(&self, change: impl Fn((usize, i64)) -> Step) -> Spread {
        let each = |steps: &[Step]| steps.iter().map(|step| step.and_then(&change)).collect();
        Spread { registers: each(&self.registers), lanes: each(&self.lanes), warps: each(&self.warps) }
    }

    /// Whether each thread holds the same elements under both, in whichever registers.
    pub fn has_threads_of(&self, other: &Spread) -> bool {
        self.lanes == other.lanes && self.warps == other.warps
    }

    /// For a thread, a warp and a block: how many elements of one tile it holds along each axis.
    pub fn tiles(&self, rank: usize) -> [Vec<u128>; 3] {
        let mut counts = vec![1u128; rank];
        [&self.registers, &self.lanes, &self.warps].map(|steps| {
            for (axis, _) in steps.iter().flatten() {
                counts.get_mut(*axis).into_iter().for_each(|count| *count = count.saturating_mul(2));
            }
            counts.clone()
        })
    }

    /// How many threads of a block hold each element.
    pub fn copies(&self) -> i64 {
        1 << self.lanes.iter().chain(&self.warps).filter(|step| step.is_none()).count().min(62)
    }
}

fn blocked(layout: Layout<'_>) -> Option<Spread> {
    let order = layout.ints("order")?;
    let mut tile = Tile::new(order.len());
    for (level, key) in [(Register, "sizePerThread"), (Lane, "threadsPerWarp"), (Warp, "warpsPerCTA")] {
        let counts = layout.ints(key)?;
        for axis in &order {
            let axis = usize::try_from(*axis).ok()?;
            tile.grow(level, axis, *counts.get(axis)?)?;
        }
    }
    Some(tile.spread)
}

fn linear(layout: Layout<'_>) -> Option<Spread> {
    let step = |basis: &Vec<i64>| {
        let mut moves = basis.iter().copied().enumerate().filter(|(_, step)| *step != 0);
        let first = moves.next();
        (moves.next().is_none() && first.is_none_or(|(_, step)| step > 0 && step.count_ones() == 1)).then_some(first)
    };
    let steps = |key: &str| layout.bases(key)?.iter().map(step).collect::<Option<Vec<Step>>>();
    Some(Spread { registers: steps("register")?, lanes: steps("lane")?, warps: steps("warp")? })
}

/// A matrix instruction, as far as the layouts of its operands and its result depend on it.
struct Instruction {
    rows: i64,
    columns: i64,
    warps: Vec<i64>,
    /// The axes in the order in which warps are numbered.
    warp_order: Vec<usize>,
}

impl Instruction {
    fn of(layout: Layout<'_>) -> Option<Instruction> {
        let (warps, shape) = (layout.ints("warpsPerCTA").filter(|warps| warps.len() >= 2)?, layout.ints("instrShape")?);
        let mut warp_order: Vec<usize> = (0..warps.len()).rev().collect();
        let is_plain = layout.ints("tilesPerWarp").is_none_or(|tiles| tiles.iter().all(|count| *count == 1))
            && layout.int("elementBitWidth").is_none_or(|width| width == 32);
        let (rows, columns) = match (layout.kind, layout.int("versionMajor"), shape.as_slice()) {
            (Kind::NvidiaMma, Some(2), [.., 16, 8]) => (16, 8),
            (Kind::NvidiaMma, Some(3), [16, columns, _]) if warps.len() == 2 => {
                warp_order.reverse();
                (16, *columns)
            }
            (Kind::AmdMfma, _, [rows @ (16 | 32), columns, ..]) if rows == columns && is_plain => (*rows, *rows),
            _ => return None,
        };
        Some(Instruction { rows, columns, warps, warp_order })
    }

    /// Warps along `shared` all hold the same elements.
    fn spread_warps(&self, mut tile: Tile, shared: Option<usize>) -> Option<Spread> {
        for &axis in &self.warp_order {
            tile.grow(Warp, axis, self.warps[axis])?;
        }
        let kept = |step: &Step| step.filter(|(axis, _)| Some(*axis) != shared);
        Some(Spread { warps: tile.spread.warps.iter().map(kept).collect(), ..tile.spread })
    }
}

fn accumulator(layout: Layout<'_>) -> Option<Spread> {
    let instruction = Instruction::of(layout)?;
    let rank = instruction.warps.len();
    let (mut tile, row, column) = (Tile::new(rank), rank - 2, rank - 1);
    if layout.kind == Kind::NvidiaMma {
        tile.grow(Register, column, 2)?.grow(Lane, column, 4)?.grow(Lane, row, 8)?;
        tile.grow(Register, row, 2)?.grow(Register, column, instruction.columns / 8)?;
    } else {
        let (along, across) = if layout.flag("isTransposed") { (column, row) } else { (row, column) };
        let (size, groups) = (instruction.rows, 64 / instruction.rows);
        tile.grow(Register, along, 4)?.grow(Lane, across, size)?.grow(Lane, along, groups)?;
        tile.grow(Register, along, size / 4 / groups)?;
    }
    instruction.spread_warps(tile, None)
}

fn dot_operand(layout: Layout<'_>) -> Option<Spread> {
    let (parent, rank) = (layout.parent()?, layout.rank().filter(|rank| *rank >= 2)?);
    let is_left = layout.int("opIdx")? == 0;
    let (kept, summed) = if is_left { (rank - 2, rank - 1) } else { (rank - 1, rank - 2) };
    if parent.kind == Kind::Blocked {
        return Some(blocked(parent)?.mapped(|step| Some(step).filter(|(axis, _)| *axis != summed)));
    }
    let (instruction, mut tile) = (Instruction::of(parent)?, Tile::new(rank));
    tile.grow(Register, summed, layout.int("kWidth")?)?;
    if parent.kind == Kind::NvidiaMma {
        tile.grow(Lane, summed, 4)?.grow(Lane, kept, 8)?;
        tile.grow(Register, kept, if is_left { 2 } else { 1 })?.grow(Register, summed, 2)?;
    } else {
        tile.grow(Lane, kept, instruction.rows)?.grow(Lane, summed, 64 / instruction.rows)?;
    }
    instruction.spread_warps(tile, Some(summed))
}
